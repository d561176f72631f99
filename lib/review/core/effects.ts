import type { Anchor } from "./findings/ids.ts";

import type { ShownFile } from "./diff/shown.ts";
import type { Progress } from "./pushes/progress.ts";

/** What a review asks of this machine, beyond the engine's own effects. */
export interface ReviewEffects {
  /** The length of each file on its longer side of the change; null when it is on neither. */
  countLines: { request: { files: string[]; base?: string }; outcome: { lines: (number | null)[] } };
  /** What names each place's line in the reviewed version of its file. `shown` is what the diff has of those files. */
  anchorLines: {
    request: { places: { file: string; line: number }[]; shown: ShownFile[]; base?: string };
    /** `code` is the line's text, if the diff shows it. */
    outcome: { anchors: (Anchor & { code?: string })[]; outlines: Progress["outlines"] };
  };
}

export type ReviewEffectRequest = {
  [Kind in keyof ReviewEffects]: { kind: Kind } & ReviewEffects[Kind]["request"];
}[keyof ReviewEffects];
