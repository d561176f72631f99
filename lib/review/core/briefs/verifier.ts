import * as v from "npm:valibot@1.6.0";
import { bundled } from "../../../core/definitions/bundled.ts";
import type { Definition } from "../../../core/definitions/definition.ts";
import type { Config } from "../../../core/runs/config.ts";
import { defuse } from "../../../core/text/defuse.ts";
import { toWireSchema } from "../findings/answer.ts";
import { VERIFIER_PROMPT, verifierTask } from "./verifier_wording.ts";
import { READ_TOOLS } from "../../../core/tools/table.ts";
import type { ReviewFinding } from "../findings/findings.ts";
import type { Part } from "../job.ts";

export const VERIFIER = "finding-verifier";

/** The verifier's answer. */
export interface Ruling {
  upheld: boolean;
  reason: string;
}

export const RULING_SCHEMA = toWireSchema(v.strictObject({ upheld: v.boolean(), reason: v.string() }));

/** The user's agent of that name, or else the bundled one. That is not in the catalog, as no model has a use for it. */
export function findVerifier({ definitions }: Pick<Config, "definitions">): Definition {
  return definitions.find(({ name }) => name === VERIFIER) ?? bundled(VERIFIER, READ_TOOLS, {
    description: "Read-only. Tries to refute one finding of a review from the code.",
    body: VERIFIER_PROMPT,
  });
}

/** The verifier's first message. `part` is what the finding's reviewer read. */
export function verifierBrief(finding: ReviewFinding, part: Pick<Part, "diff">): string {
  const { file, line, end_line, severity, title, note } = finding;
  const claim = JSON.stringify({ file, line, end_line, severity, title, note }, null, 2);
  return verifierTask(defuse(claim).text, defuse(diffOfFile(file, part.diff).trimEnd()).text);
}

/** All of the diff when it has no section for the file, since the cause of the finding then lies in another. */
function diffOfFile(file: string, diff: string): string {
  const sections = diff.split(/(?<=\n)(?=diff --git )/);
  return sections.filter((section) => section.split("\n", 1)[0]?.endsWith(` b/${file}`)).join("") || diff;
}
