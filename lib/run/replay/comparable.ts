import type { Outcome } from "../../core/runs/effects.ts";

/** What one engine adds to a tool's output and another does not. */
const GOES_ON_NOTE = /\n\[truncated: the file goes on; read on with offset \d+\]$/;
const STRUCTURED_CONTENT = /\n\[deputy: the result's structured content follows\.\]\n.*/;
const IMAGE_NOTE =
  /^\[(deputy: an image is (attached|left out).*|(image|resource) content, which deputy does not pass on)\]$/gm;

/** Strips from two outcomes the differences that come only from a change of engine. */
export function comparable(recorded: Outcome, live: Outcome): [Outcome, Outcome] {
  // An engine that passed on no images called them binary files.
  if ("fault" in recorded && recorded.fault.endsWith("Read shows only text")) {
    const isBinary = "images" in live || ("fault" in live && /^(this is a binary file|the image )/.test(live.fault));
    return [recorded, isBinary ? recorded : live];
  }
  if (!("text" in recorded && "text" in live)) return [recorded, live];
  const bare = (text: string): string =>
    text.replace(GOES_ON_NOTE, "").replace(STRUCTURED_CONTENT, "").replace(IMAGE_NOTE, "[image]");
  // Structured content counts when the recording has it too.
  const isSameKind = STRUCTURED_CONTENT.test(recorded.text);
  const then = isSameKind ? recorded : { ...recorded, text: bare(recorded.text) };
  const now = { ...live, text: isSameKind ? live.text : bare(live.text) };
  if (!("images" in recorded) && "images" in now) delete now.images;
  return [then, now];
}
