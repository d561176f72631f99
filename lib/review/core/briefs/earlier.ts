/** The part of a brief that tells a reviewer about its last review. All of it may quote the change, so it is data. */
import type { FileNews } from "../pushes/news.ts";
import { listWithin, onOneLine } from "./lists.ts";
import { defuse } from "../../../core/text/defuse.ts";
import { tell } from "./wording.ts";
import { rank } from "../verdict.ts";
import { isOpen, type TrackedFinding } from "../pushes/progress.ts";
import { listShownFindings } from "../pushes/update.ts";
import type { Part, ReviewJob } from "../job.ts";

const MAX_NEWS_CHARS = 20_000;
const MAX_FINDINGS_CHARS = 200_000;
const MAX_CLOSED_CHARS = 20_000;
const MAX_REPLY_CHARS = 1000;

export function writeEarlierReview(job: ReviewJob, part: Part, reviewer: string): string[] {
  const here = new Set(part.files);
  const news = job.news.filter(({ file, state, reviewers }) =>
    reviewers.includes(reviewer) && (state === "left" || !here.size || here.has(file))
  );
  const findings = listShownFindings({ ...job.push, parts: job.parts }, part, reviewer);
  const waivers = new Map(job.waivers.filter(({ id }) => job.waived.includes(id)).map((waiver) => [waiver.id, waiver]));
  const replies = Map.groupBy(job.replies, ({ id }) => id);
  const writeRow = ({ id, file, line, severity, title, note, code }: TrackedFinding): string => {
    const said = replies.get(id)?.map(({ by, text }) => ({ by, text: text.slice(0, MAX_REPLY_CHARS) }));
    return JSON.stringify({
      id,
      file,
      line,
      severity,
      title,
      note,
      code,
      waiver: waivers.get(id)?.reason,
      replies: said,
    });
  };
  const groups = Map.groupBy(
    findings,
    (one) => !isOpen(one) ? "fixedFindings" : waivers.has(one.id) ? "waivedFindings" : "openFindings",
  );
  const lists = (["openFindings", "waivedFindings", "fixedFindings"] as const).flatMap((phrase) => {
    const group = groups.get(phrase)?.toSorted((a, b) => rank(a) - rank(b));
    const limit = phrase === "openFindings" ? MAX_FINDINGS_CHARS : MAX_CLOSED_CHARS;
    return group ? tell(phrase, { list: defuse(listWithin(limit, group, writeRow)).text }) : [];
  });
  return [
    ...news.length ? [tell("news", { list: defuse(listWithin(MAX_NEWS_CHARS, news, writeNews)).text })] : [],
    ...lists,
  ];
}

/** One file may take up this much of the list. */
const MAX_TAKEN_BACK_CHARS = 4000;

function writeNews({ file, state, lines, takenBack }: FileNews): string {
  const heading = tell(state === "left" ? "fileLeft" : state === "entered" ? "fileEntered" : "fileChanged", {
    file: onOneLine(file),
  });
  return [
    lines.length ? `${heading} ${tell("newLines", { lines: writeRanges(lines) })}` : heading,
    ...takenBack.length
      ? [tell("takenBack", { list: listWithin(MAX_TAKEN_BACK_CHARS, takenBack, (line) => `    ${line}`) })]
      : [],
  ].join("\n");
}

/** Such as `3, 7-9`. */
function writeRanges(lines: readonly number[]): string {
  return lines.flatMap((line, i) => {
    const [continues, goesOn] = [lines[i - 1] === line - 1, lines[i + 1] === line + 1];
    return continues ? goesOn ? [] : `-${line}` : `${i ? ", " : ""}${line}`;
  }).join("");
}
