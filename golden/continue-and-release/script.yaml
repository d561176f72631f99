# Scripted model turns.
main:
  - tools: [Agent: { subagent_type: scout, prompt: The first? }]
  - Asked.
scout: [First answer.]
