# Scripted model turns.
main:
  - tools:
      - Write: { file_path: fine.txt, content: a }
      - Write: { file_path: other.txt, content: b }
      - Agent: { subagent_type: fork, prompt: Write the other. }
  - Only one was allowed.
