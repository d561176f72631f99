import { type Block, list, paragraph, text, writeMarkdown } from "../../core/text/markdown_tree.ts";
import { loggable } from "../../core/text/plain.ts";

type Line = ReturnType<typeof paragraph>;

/** Kept back for the line that says how much was left out. */
const OMISSION_CHARS = 60;
/** An item counts as no less, which bounds how many are built. */
const MIN_ITEM_CHARS = 40;

/** The characters that a Markdown document has left. It takes whole blocks, since a cut in one could undo its escaping. */
export class Room {
  constructor(private charsLeft: number) {}

  /** All of `blocks`, or none. */
  take(blocks: Block[]): Block[] {
    return this.spend(blocks, 0) ? blocks : [];
  }

  /**
   * The blocks of the first items that fit, and a line that counts the rest, which are never built. A `spare` share of
   * the room, from 0 to 1, is left to what comes later.
   */
  takeEach<Item>(items: readonly Item[], build: (item: Item) => Block[], spare = 0): Block[] {
    const kept = this.takeFirst(items, build, (blocks) => blocks, spare);
    return [...kept.flat(), ...this.countOmitted(items.length - kept.length)];
  }

  /** The same as a list. */
  takeList<Item>(items: readonly Item[], build: (item: Item) => Line, spare = 0): Block[] {
    const kept = this.takeFirst(items, build, (line) => [list([line])], spare);
    return [...kept.length ? [list(kept)] : [], ...this.countOmitted(items.length - kept.length)];
  }

  private takeFirst<Item, Built>(
    items: readonly Item[],
    build: (item: Item) => Built,
    toBlocks: (built: Built) => Block[],
    spare: number,
  ): Built[] {
    const reserve = OMISSION_CHARS + spare * this.charsLeft;
    const kept: Built[] = [];
    for (const item of items) {
      const built = build(item);
      if (!this.spend(toBlocks(built), reserve, MIN_ITEM_CHARS)) break;
      kept.push(built);
    }
    return kept;
  }

  private countOmitted(count: number): Block[] {
    return count ? this.take([paragraph(text(`… and ${count} more in the job's result.`))]) : [];
  }

  private spend(blocks: Block[], reserve: number, least = 0): boolean {
    const chars = Math.max(loggable(writeMarkdown(blocks)).length + 1, least);
    if (chars > this.charsLeft - reserve) return false;
    this.charsLeft -= chars;
    return true;
  }
}
