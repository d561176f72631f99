/** Matches a command to a forbidding `Bash(…)` pattern whatever the order, grouping and spelling of its options. */
import { lookUp } from "../../data.ts";
import { matchesWildcard } from "../rule.ts";

const RECURSIVE = "-r -R --recursive";
const FORCE = "-f --force";
/** For a program or a subcommand, its options that have several spellings. `a+b` last says that one stands for two. */
const SPELLINGS: Record<string, string[]> = {
  rm: [RECURSIVE, FORCE, "-d --dir", "-v --verbose"],
  cp: [RECURSIVE, FORCE, "-a --archive"],
  mv: [FORCE],
  ln: [FORCE, "-s --symbolic"],
  chmod: ["-R --recursive"],
  chown: ["-R --recursive"],
  chgrp: ["-R --recursive"],
  sed: ["-i --in-place"],
  curl: ["-X --request", "-d --data", "-F --form", "-T --upload-file", "-k --insecure", "-o --output"],
  npm: ["-g --global", FORCE],
  docker: [FORCE, "-a --all", "-v --volume --volumes"],
  kubectl: ["-A --all-namespaces", "-n --namespace", "-f --filename"],
  "git add": [FORCE, "-A --all"],
  "git branch": [FORCE, "-d --delete", "-m --move", "-D -d+-f", "-M -m+-f"],
  "git checkout": [FORCE],
  "git clean": [FORCE],
  "git commit": ["-n --no-verify", "-a --all", "-m --message"],
  "git push": [FORCE, "-d --delete", "-u --set-upstream"],
  "git rebase": ["-i --interactive"],
  "git reset": ["--hard"],
  "git rm": [FORCE],
  "git switch": ["-f --force --discard-changes"],
  "git tag": [FORCE, "-d --delete"],
};
/** Programs whose options are words after one dash, and not groups of letters. */
const HAS_WORD_OPTIONS = /^(find|go|java|terraform|tofu|packer|gcc|g\+\+|clang|openssl|ffmpeg|xcodebuild)$/;
/** Programs that pass on to a script whatever follows their first operand. */
const INTERPRETER = /^(python[\d.]*|node|ruby|perl|php|(ba|da|z)?sh)$/;

interface Operand {
  text: string;
  /** The option just before it, whose value it may be. */
  after?: string;
}

interface Split {
  options: string[];
  operands: Operand[];
}

/**
 * The pattern and the command without their options, if the command has each option of the pattern. Both are given
 * as words, of which the first is the program.
 */
export function removeSharedOptions(
  pattern: readonly string[],
  command: readonly string[],
): { pattern: string; line: string } | undefined {
  const [program = "", subcommand] = pattern;
  const spellings = (lookUp(SPELLINGS, `${program} ${subcommand}`) ?? lookUp(SPELLINGS, program) ?? [])
    .map((row) => row.split(" "));
  const wanted = splitOptions(pattern, program, spellings);
  if (!wanted.options.length) return undefined;
  const given = splitOptions(command, program, spellings);
  if (!wanted.options.every((option) => given.options.some((one) => matchesWildcard(option, one)))) return undefined;
  // A value moves with its option, as in `curl URL -X POST`.
  const isSame = (a: Operand, b: Operand): boolean => !!a.after && a.after === b.after && a.text === b.text;
  const join = (own: Operand[], other: Operand[]): string =>
    own.filter((a) => !other.some((b) => isSame(a, b))).map(({ text }) => text).join(" ");
  return { pattern: join(wanted.operands, given.operands), line: join(given.operands, wanted.operands) };
}

function splitOptions(words: readonly string[], program: string, spellings: string[][]): Split {
  const { options, operands }: Split = { options: [], operands: [] };
  let [isPastOptions, after]: [boolean, string | undefined] = [false, undefined];
  for (const word of words) {
    if (!isPastOptions && word === "--") {
      isPastOptions = true;
    } else if (isPastOptions || !/^-[^*]/.test(word)) {
      isPastOptions ||= operands.length > 0 && INTERPRETER.test(program);
      operands.push({ text: word, after });
      after = undefined;
    } else {
      const [name = "", ...value] = word.split("=");
      const isGroup = !HAS_WORD_OPTIONS.test(program) && /^-[a-zA-Z\d]/.test(name);
      const names = isGroup ? [...name.slice(1)].map((letter) => `-${letter}`) : [name];
      for (const one of names) options.push(...spellAlike(one, spellings));
      after = options.at(-1);
      if (value.length) operands.push({ text: value.join("="), after });
    }
  }
  return { options, operands };
}

/** An option's first spelling. A long one may be cut short, as in `--rec`. */
function spellAlike(option: string, spellings: string[][]): string[] {
  const row = spellings.find((names) => names.includes(option)) ??
    spellings.find((names) => option.startsWith("--") && names.some((name) => name.startsWith(option)));
  const parts = row?.at(-1)?.split("+") ?? [];
  return parts.length > 1 ? parts : [row?.[0] ?? option];
}
