import { say } from "../text/wording.ts";
import type { FileChange } from "./diff.ts";
import type { Finding } from "./verdict.ts";

/** A shorter value could be in the code by chance. */
const MIN_LEAK_CHARS = 16;
/** Each line of a key file is a secret of its own, but this one is in every such file. */
const ARMOR = /^-----(BEGIN|END) [A-Z\d ]+-----$/;

/** An added line that holds a secret. */
export interface Leak {
  file: string;
  line: number;
  secret: string;
}

/** Where the change adds one of `secrets` that no line of its old side shows. */
export function leaksIn(files: readonly FileChange[], secrets: readonly string[]): Leak[] {
  const hunks = files.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ file: path, ...hunk })));
  return secrets.filter((secret) => secret.length >= MIN_LEAK_CHARS && !ARMOR.test(secret)).flatMap((secret) => {
    const leaks: Leak[] = [];
    for (const { file, newStart, lines } of hunks) {
      let line = newStart;
      for (const text of lines.slice(1)) {
        if (text.includes(secret, 1)) {
          if (text[0] !== "+") return [];
          leaks.push({ file, line, secret });
        }
        if (!/^[-\\]/.test(text)) line++;
      }
    }
    return leaks;
  });
}

/** One finding for each line. Its note never holds the secret, and is the same on every runner. */
export function findingsOfLeaks(leaks: readonly Leak[]): Finding[] {
  const byLine = new Map(leaks.map(({ file, line }) => [`${line}:${file}`, { file, line }]));
  return [...byLine.values()].map((place) => ({ ...place, severity: "critical", note: say("secretLeaked") }));
}
