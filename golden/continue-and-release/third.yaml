# Scripted model turns.
main:
  - tools: [SendMessage: { to: "0.1", message: The third? }]
  - Waiting.
  - tools: [ReleaseAgent: { agent_id: "0.1" }]
  - Released.
scout: [{ text: Third answer., delayMs: 500 }]
