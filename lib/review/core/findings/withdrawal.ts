import { type Fields, isFields } from "../../../core/data.ts";
import { isOnChangedLine, type ShownFiles } from "../diff/shown.ts";
import { blocks, type FailOn, SEVERITIES } from "../verdict.ts";

/**
 * Whether a reviewer blocked in one of its `attempts` and passes in its `answer`. Being sent back asks for another form,
 * not another opinion, so this is no pass. An attempt need not fit the schema.
 */
export function hasWithdrawn(
  attempts: readonly unknown[],
  answer: unknown,
  failOn: FailOn,
  shown: ShownFiles,
): boolean {
  return failOn !== "none" && !isBlocking(answer, failOn, shown) &&
    attempts.some((one) => isBlocking(one, failOn, shown));
}

/** Whether a verifier upheld its finding in one of its `attempts`. It cannot take that back either. */
export function hasUpheld(attempts: readonly unknown[]): boolean {
  return attempts.some((one) => isFields(one) && word(one.upheld) === "true");
}

function word(value: unknown): string {
  return String(value).trim().toLowerCase();
}

function isBlocking(attempt: unknown, failOn: FailOn, shown: ShownFiles): boolean {
  if (!isFields(attempt)) return false;
  const serious = [attempt.findings].flat().filter(isFields).filter((one) => {
    const severity = SEVERITIES.find((known) => known === word(one.severity));
    return severity && blocks({ severity }, failOn);
  });
  const isOlder = ({ preexisting, file, line }: Fields): boolean =>
    preexisting === true && !isOnChangedLine({ file: String(file), line: Number(line) }, shown);
  // A rejection for nothing but older faults does not block.
  return serious.length ? serious.some((one) => !isOlder(one)) : word(attempt.approve) === "false";
}
