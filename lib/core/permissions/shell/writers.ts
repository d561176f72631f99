/** Programs that need an allow rule, but whose words still tell which files they change or take in whole. */
import { listOperands, pathsIn, withValue } from "./arguments.ts";
import { type FileAccess, reaching, realFiles } from "../file_access.ts";
import { valuesAfter } from "./options.ts";
import { WHOLE_FOLDER } from "../reach.ts";
import { unknownSearch } from "./searches.ts";
import { hasMatch, type Word } from "./shell.ts";

const ALWAYS = /^/;
/** For each program, the word that makes it change its operands. */
const CHANGES_OPERANDS = new Map([
  ..."truncate shred unlink chmod chown chgrp patch gzip gunzip dos2unix black isort rustfmt".split(" ")
    .map((name) => [name, ALWAYS] as const),
  ["perl", /^-[lnpaw0-9]*i/],
  ["ruby", /^-[lnpaw]*i/],
  ["awk", /^inplace$/],
  ["yq", /^(-i|--inplace)$/],
  ["clang-format", /^-i$/],
  ["gofmt", /^-w$/],
  ["prettier", /^(-w|--write)$/],
  ["biome", /^--(write|fix|apply)$/],
  ["eslint", /^--fix$/],
  ["ruff", /^(--fix|--fix-only|--add-noqa|format)$/],
]);
const ONLY_CHECKS = /^--(check|diff)$/;
/** Options that name a file to write, whatever the program. */
const WRITES_TO = /^--(output-?file|out-?file|out-?dir|output-dir|junit-?xml|log-file|basetemp)$/i;
const OWN_WRITES_TO = new Map([
  ..."cc gcc g++ clang rustc eslint ruff shuf pandoc".split(" ").map((name) => [name, /^(-o|--output)$/] as const),
  ["go", /^--?(o|(cover|cpu|mem)profile)$/],
  ["curl", /^(-[sSLf]*o|--output)$/],
  ["wget", /^(-q?O|--output-document)$/],
]);
const TAKES_FOLDERS = /^(tar|zip|rsync|scp|7z)$/;
/** Searchers whose options and ignore rules are not modelled. */
const SEARCHES = /^(ag|ack|ugrep|rgrep)$/;
const WRITES_LAST_OPERAND = /^(ln|install|rsync)$/;

export function unknownProgramAccess(program: string, args: Word[]): FileAccess {
  const operands = listOperands(args);
  const trigger = CHANGES_OPERANDS.get(program);
  const ownOption = OWN_WRITES_TO.get(program);
  const ddFiles = (key: string): Word[] =>
    args.filter(({ value }) => program === "dd" && value.startsWith(key))
      .map((arg) => withValue(arg, arg.value.slice(key.length)));
  const writes = [
    ...trigger && hasMatch(args, trigger) && !hasMatch(args, ONLY_CHECKS) ? withoutCode(operands, args) : [],
    ...WRITES_LAST_OPERAND.test(program) ? operands.slice(-1) : [],
    ...valuesAfter(args, WRITES_TO),
    ...ownOption ? valuesAfter(args, ownOption) : [],
    ...ddFiles("of="),
  ];
  const named = pathsIn([...args, ...ddFiles("if=")]);
  return { kind: "other", reads: listReads(program, args, named), writes: realFiles(writes) };
}

/** The `named` paths, with all below them if the program searches or packs folders. */
function listReads(program: string, args: Word[], named: Word[]): Word[] {
  if (SEARCHES.test(program)) {
    // After an option, an operand may be that option's value.
    const isFolderGiven = args.length > 1 && listOperands(args).length === args.length;
    return unknownSearch(args, isFolderGiven, true);
  }
  const unpacksOrLists = program === "tar" && hasMatch(args.slice(0, 1), /^(-?[a-z]*[xt]|--extract)/);
  return TAKES_FOLDERS.test(program) && !unpacksOrLists ? reaching(named, WHOLE_FOLDER) : named;
}

/** Leaves out the script in `perl -pi -e SCRIPT`. */
function withoutCode(operands: readonly Word[], args: readonly Word[]): Word[] {
  return operands.filter((operand) => !/^-\w*e$/.test(args[args.indexOf(operand) - 1]?.value ?? ""));
}
