import { withValue } from "./arguments.ts";
import type { Word } from "./shell.ts";

/** A call of sed that runs nothing and touches only the files in its arguments. */
export interface PlainSed {
  files: Word[];
  /** With `-i`: the files and their backups. */
  writes?: Word[];
}

/** Versions of sed disagree about a delimiter or a backslash inside brackets, so neither is accepted there. */
function regexUntil(delimiter: string): string {
  const bracket = String.raw`\[(?!\^?\])(?:\[:\w+:\]|[^\]\[\\\n${delimiter}])+\]`;
  return String.raw`(?:[^\[\\\n${delimiter}]|\\.|${bracket})*`;
}

const ADDRESS = String.raw`(?:[+~]?\d+|\$|/${regexUntil("/")}/)`;
/** Refuses the flags e, which runs the result, and w, which writes a file. */
const SUBSTITUTIONS = [..."/|#,@"].map((d) =>
  String.raw`s[${d}]${regexUntil(d)}[${d}](?:[^\\\n${d}]|\\.)*[${d}][giIp\d]*`
);
const COMMAND = String.raw`(?:${ADDRESS}(?:,${ADDRESS})?!?)?(?:[pdq=]|${SUBSTITUTIONS.join("|")})`;
/** Accepts only p, d, q, = and s. That refuses e, which runs a command, and r and w, which read and write files. */
const PLAIN_SCRIPT = new RegExp(`^(?: *${COMMAND} *(?:;|$))+$`);

/** Undefined when an option or a command of the script is not known to be harmless. */
export function plainSed(args: readonly Word[]): PlainSed | undefined {
  const [scripts, files]: [(Word | undefined)[], Word[]] = [[], []];
  let suffix: string | undefined;
  for (let i = 0, arg; (arg = args[i]); i++) {
    const { value } = arg;
    const inPlace = /^-[nErs]*i([\w.]*)$/.exec(value);
    if (inPlace) suffix = inPlace[1];
    else if (/^-[nErs]*e$/.test(value)) scripts.push(args[++i]);
    else if (!/^-./.test(value)) files.push(arg);
    else if (!/^-[nErs]+$/.test(value)) return undefined;
  }
  if (!scripts.length) scripts.push(files.shift());
  if (!scripts.every((script) => script?.kind === "literal" && PLAIN_SCRIPT.test(script.value))) return undefined;
  if (suffix === undefined) return { files };
  return { files, writes: [...files, ...suffix ? files.map((file) => withValue(file, file.value + suffix)) : []] };
}
