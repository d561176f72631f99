/** This folder is `deputy test`: it finds golden cases, runs each in a temporary copy, and compares transcripts. */
import { join } from "node:path";
import { getErrorMessage } from "../../core/bad_input.ts";
import { exists, readText, writeOutput } from "../../host/files.ts";
import type { Io } from "../io.ts";
import type { GoldenCase } from "./cases.ts";
import { differenceFrom } from "./compare.ts";
import { render } from "./render.ts";
import { runCase } from "./run_case.ts";

const MAX_EXPECTED_BYTES = 64 * 2 ** 20;

/** Runs a case and compares its transcript, or with `update` writes it. Returns why it failed, if it did. */
export async function checkCase(one: GoldenCase, update: boolean, io: Io): Promise<string | undefined> {
  const path = join(one.dir, "expected.txt");
  try {
    const facts = await runCase(one, io.env);
    if (update) return void writeOutput(path, render(facts));
    if (!exists(path)) return "there is no expected.txt; deputy test --update writes it";
    const difference = differenceFrom(readText(path, path, MAX_EXPECTED_BYTES), facts);
    const complaints = facts.commands.flatMap(({ complaint }) => complaint?.trim() || []);
    return difference && [difference, ...complaints].join("\n");
  } catch (error) {
    return getErrorMessage(error);
  }
}
