# Scripted model turns. The second agent dies, and the script drops it.
"0.1":
  - tools: [StructuredOutput: { approve: true }]
"0.2":
  - error: 400
