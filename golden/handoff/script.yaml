# Scripted model turns.
main:
  - tools: [handoff_put: { content: The whole plan., label: plan }]
  - Stored.
