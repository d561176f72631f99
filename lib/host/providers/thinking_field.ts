import type { Fields } from "../../core/data.ts";
import type { ModelRequest } from "../../core/models/provider.ts";

/** The API refuses a smaller budget. */
const LEAST_BUDGET = 1024;
const DEFAULT_BUDGET = 10_000;
/** These think by default and can be told not to. Older models do not think unasked, and the others refuse `disabled`. */
const TAKES_DISABLED = /claude-((opus|sonnet)-5(?!-\d\b)|haiku-5)/;

/** The `thinking` of a Messages request, if it needs one. A model with adaptive thinking takes no budget. */
export function buildThinkingField(request: ModelRequest): Fields | undefined {
  const { model, maxTokens, effort, thinking: isAdaptive, thinkingChoice } = request;
  const { type = "adaptive", budgetTokens = DEFAULT_BUDGET, display } = thinkingChoice ?? {};
  if (type === "disabled") {
    return TAKES_DISABLED.test(model) && effort !== "xhigh" && effort !== "max" ? { type } : undefined;
  }
  if (isAdaptive) return { type: "adaptive", display };
  if (type === "adaptive" || maxTokens <= LEAST_BUDGET) return undefined;
  // Thinking counts towards `max_tokens`, which the cap may have lowered.
  return { type, budget_tokens: Math.max(LEAST_BUDGET, Math.min(budgetTokens, maxTokens - LEAST_BUDGET)), display };
}
