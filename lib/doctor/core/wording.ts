/** What `deputy doctor` says to a model. */
export const PING = {
  tool: "ping",
  description: "Tests the connection. It takes no input.",
  system: "This is a test of the connection and of tool calls. Be brief.",
  prompt: "Call the ping tool once. When you have its result, answer with the one word: done",
  result: "pong",
} as const;
