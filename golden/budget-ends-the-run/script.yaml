# Scripted model turns.
main:
  - tools: [Agent: { prompt: Think hard., model: fable }]
