# Scripted model turns.
diff-reviewer:
  - tools: [StructuredOutput: { approve: false, findings: [{ file: price.py, line: 40, severity: important, note: Cuts off. }] }]
  - tools: [StructuredOutput: { approve: false, findings: [{ file: price.py, line: 2, severity: important, note: Cuts off. }] }]
writer:
  - tools: [Write: { file_path: price.py, content: "" }]
  - tools: [StructuredOutput: { approve: true, findings: [{ file: ./price.py, line: 2, severity: minor, note: cuts off }] }]
