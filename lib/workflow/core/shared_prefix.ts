/** Finds the text that a workflow's prompts start with alike, so that one request caches it for the others. */
import { getOrInsert } from "../../core/data.ts";
import { MIN_SHARED_CACHE_BYTES } from "../../core/models/messages.ts";

/** How far back from the first difference the end of a line or a word is looked for. */
const MAX_STEP_BACK = 2000;

export class SharedPrefixes {
  private readonly groups = new Map<string, { count: number; common: string }>();

  /**
   * Takes note of a prompt. `setUp` is equal for agents with one model, system prompt and list of tools, and `systemChars`
   * is the size of that system prompt. The function that it returns gives the part to cache, if any is worth it. Call that
   * as late as possible, when the prompts of the siblings are known.
   */
  add(prompt: string, setUp: string, systemChars: number): () => string | undefined {
    const needed = Math.max(1, MIN_SHARED_CACHE_BYTES - systemChars);
    if (prompt.length < needed) return () => undefined;
    const key = JSON.stringify([setUp, prompt.slice(0, needed)]);
    const group = getOrInsert(this.groups, key, () => ({ count: 0, common: prompt }));
    group.count++;
    let length = 0;
    while (length < group.common.length && group.common[length] === prompt[length]) length++;
    group.common = group.common.slice(0, length);
    return () => group.count < 2 ? undefined : cutAtBreak(group.common);
  }
}

/** Some providers put a line break between two blocks, which must not fall inside a word or a character. */
function cutAtBreak(common: string): string {
  const end = ["\n", " "].map((mark) => common.lastIndexOf(mark) + 1)
    .find((end) => end > 0 && common.length - end <= MAX_STEP_BACK);
  return common.slice(0, end).replace(/[\ud800-\udbff]$/, "");
}
