# Scripted model turns.
diff-reviewer:
  - tools: [StructuredOutput: { approve: true, findings: [] }]
explore:
  - error: 529
  - { text: I will not., stop: refusal }
