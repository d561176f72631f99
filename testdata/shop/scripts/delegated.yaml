# Scripted model turns: a main agent tries to change a test, then delegates.
main:
  - tools: [Edit: { file_path: tests/cart.check.js, old_string: "1000", new_string: "900" }]
  - tools:
      - Agent: { subagent_type: money-reviewer, prompt: Can the total in src/cart.js be negative? }
      - Agent: { subagent_type: test-reviewer, prompt: Do the tests cover coupons? }
  - tools: [StructuredOutput: { ship: true, reason: The total cannot go below zero; a coupon test is still owed. }]
money-reviewer:
  - tools: [Grep: { pattern: couponCents, output_mode: content }]
  - No. src/cart.js:4 holds it at zero.
test-reviewer:
  - tools: [Glob: { pattern: "tests/*" }]
  - tools: [Read: { file_path: tests/cart.check.js }]
  - No test passes a coupon.
