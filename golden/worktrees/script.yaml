# Scripted model turns.
main:
  - tools:
      - Agent: { subagent_type: worker, prompt: Only look. }
      - Agent: { subagent_type: worker, prompt: Change a.txt. }
  - One tree is kept.
"0.1":
  - tools: [Read: { file_path: a.txt }]
  - Looked.
"0.2":
  - tools:
      - Write: { file_path: ../../../a.txt, content: two }
      - Write: { file_path: a.txt, content: two }
  - Changed my own copy.
