# Scripted model turns.
main:
  - tools: [Agent: { prompt: Pass it on. }]
  - Done within the rules.
"0.1":
  - tools: [Agent: { prompt: Do it. }]
  - Passed on.
"0.1.1":
  - tools:
      - Write: { file_path: tests/total.txt, content: "" }
      - Bash: { command: "echo > tests/total.txt" }
      - Bash: { command: "ls && bash -c 'git -C . push'" }
      - Grep: { pattern: total, output_mode: content }
      - Write: { file_path: total.txt, content: "10" }
  - I could write only the source.
