# Scripted model turns.
main:
  - tools:
      - Agent: { prompt: One. }
      - Agent: { subagent_type: fork, prompt: Two. }
      - Task: { subagent_type: SCOUT, prompt: Three. }
      - Agent: { subagent_type: "kit:critic", prompt: Four. }
      - Agent: { subagent_type: critic, prompt: Five. }
  - Four of five ran.
general-purpose: [Fresh.]
fork: [Forked.]
scout: [By name.]
"kit:critic": [By scoped id.]
