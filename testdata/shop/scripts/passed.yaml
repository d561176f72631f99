# Scripted model turns: the review of the fix. It closes the finding in src/cart.js by its id.
diff-reviewer:
  - tools: [StructuredOutput: { approve: true, findings: [], fixed: [fa7ee73e6e51fcc1] }]
test-reviewer:
  - tools: [StructuredOutput: { approve: true, findings: [] }]
