/** The built-in output styles: what each adds to the main agent's system prompt. */
export const OUTPUT_STYLES: Record<string, string> = {
  default: "",
  Explanatory:
    "Output style: Explanatory. As you work, explain briefly why you chose each approach, and which patterns of this codebase it follows.",
  Learning:
    "Output style: Learning. Teach as you work: explain each decision and its alternatives, and end with a small exercise that the reader can try in this codebase.",
};
