# Scripted model turns. The second agent refuses, and the script drops it.
"0.1":
  - tools: [StructuredOutput: { approve: true }]
"0.2":
  - { text: I cannot help with that., stop: refusal }
