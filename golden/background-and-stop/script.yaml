# Scripted model turns.
main:
  - tools:
      - Agent: { prompt: Finish., run_in_background: true }
  - Waiting.
  - tools:
      - Agent: { prompt: Never finish., run_in_background: true }
  - tools:
      - TaskStop: { task_id: "0.2" }
      - ListAgents:
  - One reported, and one was stopped.
"0.1": [{ text: Finished., delayMs: 500 }]
"0.2": [{ text: Too late., delayMs: 600000 }]
