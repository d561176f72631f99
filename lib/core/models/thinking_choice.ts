export const THINKING_TYPES = ["adaptive", "enabled", "disabled"] as const;
export const THINKING_DISPLAYS = ["summarized", "omitted"] as const;

/** What a user asks of thinking, in the Agent SDK's shape. Each provider sends what the model can take of it. */
export interface ThinkingChoice {
  type: typeof THINKING_TYPES[number];
  budgetTokens?: number;
  display?: typeof THINKING_DISPLAYS[number];
}

interface ThinkingOptions {
  thinking?: ThinkingChoice;
  maxThinkingTokens?: number;
  thinkingDisplay?: ThinkingChoice["display"];
}

/** `thinking` beats `maxThinkingTokens`, which beats the variable. A budget of 0 is off. Undefined if none is set. */
export function chooseThinking(options: ThinkingOptions, variableTokens?: number): ThinkingChoice | undefined {
  const { thinking, maxThinkingTokens, thinkingDisplay } = options;
  const budgetTokens = thinking?.budgetTokens ?? maxThinkingTokens ?? variableTokens;
  const display = thinking?.display ?? thinkingDisplay;
  if (budgetTokens === undefined && !thinking && !display) return undefined;
  const implied = budgetTokens === undefined ? "adaptive" : budgetTokens ? "enabled" : "disabled";
  const type = thinking?.budgetTokens === 0 ? "disabled" : thinking?.type ?? implied;
  return { type, ...type === "enabled" && budgetTokens && { budgetTokens }, ...display && { display } };
}
