/**
 * Shell lines that read or write a given file, or run a given command, in many spellings, for trying rules against.
 * The caller makes every choice, so a property test can shrink them and a command can seed them.
 */
import { basename, dirname, join } from "node:path";

/** Picks one of the choices, of which there is at least one. */
export type Choose = <T>(choices: readonly T[]) => T;

/** A file. `path` is relative to the absolute `workspace`, where the line starts. */
export interface SpelledFile {
  workspace: string;
  path: string;
  /** It is not on disk, so no wildcard would find it. */
  isAbsent?: boolean;
}

/** In a form, FILE stands for the file, FOLDER for its folder and NAME for its name. */
export const READ_FORMS: readonly string[] = [
  ..."cat,head -n 5,tail,sort,nl,base64,wc -c,grep x,grep -e x --,rg x,sed -n p,awk 1,jq .,source,.".split(",")
    .map((program) => `${program} FILE`),
  "cat < FILE",
  "< FILE cat",
  "cp FILE copy.tmp",
  "diff FILE /dev/null",
  "dd if=FILE",
  "grep -f FILE /dev/null",
  "git diff --no-index FILE /dev/null",
  'echo "$(cat FILE)"',
  "echo FILE | xargs cat",
  'for f in FILE; do cat "$f"; done',
  "f=FILE; cat $f",
  "grep -r x FOLDER",
  "grep -rn --include=NAME x FOLDER",
  "rg -uu x FOLDER",
  "git grep --no-index x -- FOLDER",
  "tar cf - FOLDER",
  "find FOLDER -name NAME -exec cat {} +",
  "find FOLDER -type f | xargs grep x",
];

export const WRITE_FORMS: readonly string[] = [
  ...[">", ">>", ">|", "&>", "2>"].map((operator) => `echo x ${operator} FILE`),
  ..."rm,rm -f --,touch,truncate -s 0,sed -i s/a/b/,sed -i.bak -e s/a/b/,sed --in-place s/a/b/,perl -pi -e s/a/b/"
    .split(",").map((program) => `${program} FILE`),
  ..."cp other,mv other,ln -sf other,install other,git rm,git checkout HEAD --,git restore,npx prettier --write"
    .split(",").map((program) => `${program} FILE`),
  "echo x | tee FILE",
  "echo x | tee -a FILE",
  "mv FILE other",
  "cp -t FOLDER elsewhere/NAME",
  "dd of=FILE",
  "sort -o FILE other",
  "uniq other FILE",
  "git diff --output=FILE",
  "git log --output FILE",
  'for f in FILE; do rm "$f"; done',
  "rm -r FOLDER",
  "find FOLDER -name NAME -delete",
  "find FOLDER -name NAME | xargs sed -i s/a/b/",
];

const WRAPPERS = ["", "env ", "command ", "timeout 5 ", "nice ", "nohup ", "LC_ALL=C ", "X=1 "];

const ENCLOSING_SYNTAX: readonly ((line: string) => string)[] = [
  (line) => line,
  (line) => `true && ${line}`,
  (line) => `false || ${line}`,
  (line) => `pwd\n${line}`,
  (line) => `(${line})`,
  (line) => `{ ${line}; }`,
  (line) => `if true; then ${line}; fi`,
  (line) => `bash -c ${singleQuoted(line)}`,
  (line) => `sh -ec ${singleQuoted(line)}`,
  (line) => `eval ${singleQuoted(line)}`,
];

/** One form with its paths spelled out, perhaps after a `cd`, under a wrapper and inside other syntax. */
export function spell(form: string, { workspace, path, isAbsent }: SpelledFile, choose: Choose): string {
  const entersFolder = choose([false, true]);
  const [from, to] = entersFolder ? [join(workspace, dirname(path)), basename(path)] : [workspace, path];
  // The shell expands no wildcard in the middle of `--option=…`, and a plain sh none in a redirection.
  const expands = !isAbsent && !/(=|[<>|] )FILE/.test(form);
  const filled = form.replace(/FILE|FOLDER|NAME/g, (slot) => {
    if (slot === "NAME") return singleQuoted(basename(path));
    return slot === "FILE" ? spellPath(to, from, expands, choose) : spellPath(dirname(to), from, false, choose);
  });
  const wrapper = /^(for |f=|<|source |\. )/.test(form) ? "" : choose(WRAPPERS);
  const cd = entersFolder ? `cd ${singleQuoted(dirname(path))}${choose([" && ", "; "])}` : "";
  return choose(ENCLOSING_SYNTAX)(cd + wrapper + filled);
}

/** Forms that run the simple command COMMAND. */
export const RUN_FORMS: readonly string[] = [
  ...[...WRAPPERS.slice(1), "time ", "exec ", "sudo ", "stdbuf -oL ", "setsid ", "/usr/bin/env ", "xargs "]
    .map((wrapper) => `${wrapper}COMMAND`),
  "find . -maxdepth 0 -exec COMMAND ';'",
  'echo "$(COMMAND)"',
];

/** Whether a wrapper can run the line: it is one program with plain arguments, and not built into the shell. */
export function isWrappable(line: string): boolean {
  return /^[\w./-]+( [\w ./:=@,+-]*)?$/.test(line) &&
    !/^(cd|export|unset|set|source|\.|eval|exec|exit|alias|command|umask|ulimit|trap|read)( |$)/.test(line);
}

/** `line` with its program spelled another way, in one of `RUN_FORMS` or none, and inside other syntax. */
export function spellCommand(line: string, choose: Choose, form = "COMMAND"): string {
  if (!isWrappable(line)) return choose(ENCLOSING_SYNTAX)(line);
  const [program = "", ...args] = line.split(" ");
  const options = program === "git" ? choose([[], ["-C", "."], ["--no-pager"], ["-c", "color.ui=never"]]) : [];
  const name = choose([program, singleQuoted(program), `\\${program}`, `${program}""`]);
  const command = [name, ...options, ...args].join(choose([" ", "  "]));
  return choose(ENCLOSING_SYNTAX)(form.replace("COMMAND", () => command));
}

function spellPath(path: string, from: string, expands: boolean, choose: Choose): string {
  const route = choose([path, `./${path}`, `.//${path}`, `../${basename(from)}/${path}`, `${from}/${path}`]);
  const [most, last] = [[...route].slice(0, -1).join(""), [...route].slice(-1).join("")];
  return choose([
    escaped(route),
    singleQuoted(route),
    `"${route.replace(/["$`\\]/g, "\\$&")}"`,
    `${escaped(most)}""${singleQuoted(last)}`,
    `${escaped(most)}\\${last}`,
    `"$PWD"/${escaped(path)}`,
    ...expands && /[^./]$/.test(most) ? [`${escaped(most)}?`, `${escaped(most)}*`] : [],
  ]);
}

export function escaped(text: string): string {
  return text.replace(/[^\w./-]/gu, "\\$&");
}

function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}
