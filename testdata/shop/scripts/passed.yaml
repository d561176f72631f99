# Scripted model turns: the review of the fixed change.
diff-reviewer:
  - tools: [Read: { file_path: src/cart.js }]
  - tools: [StructuredOutput: { approve: true, findings: [] }]
test-reviewer:
  - tools: [Read: { file_path: tests/cart.check.js }]
  - tools:
      - StructuredOutput:
          approve: true
          findings: [{ file: tests/cart.check.js, line: 4, severity: minor, note: No test uses a coupon. }]
