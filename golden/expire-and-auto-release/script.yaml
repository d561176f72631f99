# Scripted model turns.
main:
  - tools:
      - Agent: { subagent_type: once, prompt: Take your time. }
      - Agent: { subagent_type: brief, prompt: Be quick. }
  - { tools: [SendMessage: { to: "0.2", message: More? }], delayMs: 50 }
  - One expired, and one was released.
once: [{ text: Too late., delayMs: 600000 }]
brief: [Quick.]
