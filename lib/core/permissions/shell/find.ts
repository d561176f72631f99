/** What a `find` command selects, and what it does with it. */
import { type FileTest, isSimplePattern, type Reach } from "../reach.ts";
import { CURRENT_DIR, isKnown, type Word } from "./shell.ts";

export interface Find {
  /** The starting points, each standing for the files selected below it. */
  found: Word[];
  /** Every word is understood, and it follows no symlink. */
  isPlain: boolean;
  /** The files that it starts at or compares with. */
  named: Word[];
  /** The commands of `-exec` and its kin, with their `{}`. */
  commands: Word[][];
  outputs: Word[];
  deletes: boolean;
  /** It prints nothing but the names of what it found. */
  printsNames: boolean;
}

const TEST = /^-(i?)(name|path|wholename|type)$/;
const NO_VALUE = /^-(a|and|empty|true|false|prune|quit|depth|xdev|mount|readable|writable|executable|nouser|nogroup)$/;
const TEXT_VALUE = /^-(m(ax|in)depth|[acm](time|min)|size|perm|user|group|[ug]id|links|i?regex|regextype|newer[acm]t)$/;
const FILE_VALUE = /^-([ac]?newer|samefile)$/;
const MAX_GROUP_DEPTH = 8;

export function parseFind(args: readonly Word[]): Find {
  const afterOptions = args.slice(Math.max(0, args.findIndex(({ value }) => !/^-[HLP]$/.test(value))));
  const end = afterOptions.findIndex(({ value }) => /^(-.|[(!]$)/s.test(value));
  const given = end < 0 ? afterOptions : afterOptions.slice(0, end);
  const starts = given.length ? given : [CURRENT_DIR];
  const expression = new Expression(afterOptions.slice(given.length));
  const anyOf = expression.alternatives(0);
  const followsLinks = args.some(({ value }) => /^-([HL]|follow)$/.test(value));
  const isUnderstood = expression.isUnderstood && args.every(isKnown);
  const reach: Reach = { by: "walk", tests: isUnderstood ? [{ anyOf }] : [], followsLinks, isPassedOn: true };
  const { commands, outputs, deletes, printsNames } = expression;
  return {
    found: starts.filter(isKnown).map((start) => ({ ...start, kind: "glob", reach })),
    isPlain: isUnderstood && !followsLinks,
    named: [...given, ...expression.compared],
    commands,
    outputs,
    deletes,
    printsNames: printsNames && !commands.length,
  };
}

/** Reads the expression into tests that pass at least every file that an action would get. */
class Expression {
  isUnderstood = true;
  deletes = false;
  printsNames = true;
  readonly commands: Word[][] = [];
  readonly outputs: Word[] = [];
  readonly compared: Word[] = [];
  private at = 0;

  constructor(private readonly words: readonly Word[]) {}

  /** Reads up to the `)` of this group, or to the end. */
  alternatives(depth: number): FileTest[][] {
    let allOf: FileTest[] = [];
    const anyOf = [allOf];
    let [negated, hasActed] = [false, false];
    for (let word; (word = this.words[this.at]);) {
      const { value } = word;
      this.at++;
      if (value === ")" && depth > 0) break;
      if (/^(!|-not)$/.test(value)) {
        negated = !negated;
        continue;
      }
      if (/^-or?$/.test(value)) {
        allOf = [];
        anyOf.push(allOf);
        hasActed = false;
      } else if (this.action(value)) {
        hasActed = true;
        if (depth > 0) this.isUnderstood = false;
      } else {
        const test = this.test(value, negated, depth);
        // A test after an action does not limit that action.
        if (test && !hasActed) allOf.push(test);
      }
      negated = false;
    }
    return anyOf;
  }

  /** Undefined for a condition that is taken to pass every file. */
  private test(name: string, negated: boolean, depth: number): FileTest | undefined {
    if (name === "(" && depth < MAX_GROUP_DEPTH) {
      const anyOf = this.alternatives(depth + 1);
      return negated ? undefined : { anyOf };
    }
    if (NO_VALUE.test(name)) return undefined;
    const [, anyCase, on] = TEST.exec(name) ?? [];
    if (!on && !TEXT_VALUE.test(name) && !FILE_VALUE.test(name)) {
      this.isUnderstood = false;
      return undefined;
    }
    const value = this.words[this.at++];
    if (value && (FILE_VALUE.test(name) || value.kind === "glob")) this.compared.push(value);
    if (!on || value?.kind !== "literal" || !isSimplePattern(value.value)) return undefined;
    if (on === "type") return /^[fdl]$/.test(value.value) ? { on, pattern: value.value, negated } : undefined;
    return { on: on === "name" ? on : "path", pattern: value.value, negated, anyCase: !!anyCase };
  }

  /** Reads an action's own words, or says that `name` is no action. */
  private action(name: string): boolean {
    if (/^-(exec|ok)(dir)?$/.test(name)) {
      const rest = this.words.slice(this.at);
      const end = rest.findIndex(({ value }, i) => value === ";" || (value === "+" && rest[i - 1]?.value === "{}"));
      this.commands.push(end < 0 ? rest : rest.slice(0, end));
      this.at += end < 0 ? rest.length : end + 1;
      // -execdir reads the command's other paths from each file's folder.
      if (name !== "-exec") this.isUnderstood = false;
    } else if (/^-(fprint[0f]?|fls)$/.test(name)) {
      this.outputs.push(...this.words.slice(this.at, ++this.at));
      if (name === "-fprintf") this.at++;
    } else if (name === "-delete") {
      this.deletes = true;
    } else if (name === "-printf" || name === "-ls") {
      this.printsNames = false;
      if (name === "-printf") this.at++;
    } else return /^-print0?$/.test(name);
    return true;
  }
}
