/** A prompt and its answer share the model's context window. */

export const USUAL_BYTES_PER_TOKEN = 3.5;

/** What is known of a prompt's tokens before the provider has counted them. */
export interface PromptSize {
  most: number;
  likely: number;
}

/**
 * Lowers `maxTokens` to the room that is surely left, or to half of what is likely left if that is more. With no room
 * at all, no limit would help: the provider either refuses the prompt or has a larger window than was assumed.
 */
export function fitOutput(maxTokens: number, contextWindow: number, { most, likely }: PromptSize): number {
  const room = Math.floor(Math.max(contextWindow - most, (contextWindow - likely) / 2));
  return room > 0 ? Math.min(maxTokens, room) : maxTokens;
}
