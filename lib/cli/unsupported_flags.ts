import { type Command, Option } from "npm:commander@15.1.0";
import { BadInput } from "../core/bad_input.ts";
import { AUTO_WARNING, isAuto } from "../core/permissions/mode.ts";
import { FLAG_ROWS } from "../core/support/flags.ts";
import type { Io } from "./io.ts";
import { warn } from "./text.ts";

/** Declares the flags of `claude -p` that deputy does not honour, hidden from the help, to do as their rows say. */
export function unsupportedFlags(command: Command, io: Io): void {
  command.on("option:permission-mode", (mode: string) => {
    if (isAuto(mode)) warn(io, `--permission-mode ${AUTO_WARNING}`);
  });
  for (const [flag, { status, reason }] of Object.entries(FLAG_ROWS)) {
    const option = new Option(flag).hideHelp();
    command.addOption(option).on(`option:${option.name()}`, () => {
      const message = `${option.long} is not supported: ${reason}`;
      if (status === "refused") throw new BadInput(message);
      if (status === "warned") warn(io, message);
    });
  }
}
