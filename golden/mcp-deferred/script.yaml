# Scripted model turns.
main:
  - tools: [mcp__clock__now: {}]
  - tools: [ToolSearch: { query: time }]
  - tools: [mcp__clock__now: {}]
  - It is noon.
