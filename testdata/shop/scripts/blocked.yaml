# Scripted model turns: the review of the change with the bug.
diff-reviewer:
  - { delayMs: 120, tools: [Grep: { pattern: 'total\(', output_mode: content }] }
  - { delayMs: 90, tools: [Read: { file_path: src/checkout.js }] }
  - delayMs: 150
    tools:
      - StructuredOutput:
          approve: false
          findings:
            - file: src/cart.js
              line: 4
              severity: critical
              note: A 2000-cent coupon on a 500-cent cart gives -1500, which checkout.js:4 charges, so the shop pays the buyer.
            - file: src/checkout.js
              line: 4
              severity: important
              note: The coupon's amount is taken from the request, so a buyer could choose it.
test-reviewer:
  - { delayMs: 80, tools: [Read: { file_path: tests/cart.check.js }] }
  - delayMs: 100
    tools:
      - StructuredOutput:
          approve: true
          findings: [{ file: tests/cart.check.js, line: 4, severity: minor, note: No test uses a coupon. }]
