import type { Input } from "../core/runs/effects.ts";
import { decode } from "../core/text/decode.ts";
import { readLoosely } from "../host/files.ts";
import { catchSignals, onStop } from "./stop.ts";
import { createCommand } from "../host/programs.ts";

const CTRL_B = 0x02;

/** Turns the process's signals, and Ctrl+B on its terminal, into a run's inputs. Returns how to undo that. */
export function attachControls(inject: (input: Input) => void): () => void {
  catchSignals();
  // A session keeps its own time limit.
  const signals = onStop((signal) => signal !== "timeout" && inject({ type: "signal", signal }));
  const undo = [signals, ...ownsTerminal() ? [watchKeys(inject)] : []];
  return () => undo.forEach((step) => step());
}

/** A background job that touched the terminal would be suspended. */
function ownsTerminal(): boolean {
  if (!Deno.stdin.isTerminal() || !Deno.stderr.isTerminal()) return false;
  try {
    const [own, foreground] = processGroups();
    return own === foreground;
  } catch {
    return false;
  }
}

/** This process's group, and its terminal's foreground group. Slim Linux images have no `ps`. */
function processGroups(): (string | undefined)[] {
  if (Deno.build.os === "linux") {
    const fields = readLoosely("/proc/self/stat").replace(/^.*\) /s, "").split(" ");
    return [fields[2], fields[5]];
  }
  const args = ["-o", "pgid=", "-o", "tpgid=", "-p", String(Deno.pid)];
  return decode(createCommand("ps", { args }).outputSync().stdout).trim().split(/\s+/);
}

function watchKeys(inject: (input: Input) => void): () => void {
  Deno.stdin.setRaw(true, { cbreak: true });
  const listen = async (): Promise<void> => {
    const keys = new Uint8Array(64);
    for (let size; (size = await Deno.stdin.read(keys));) {
      if (keys.subarray(0, size).includes(CTRL_B)) inject({ type: "background" });
    }
  };
  listen().catch(() => {});
  return () => {
    try {
      Deno.stdin.setRaw(false);
    } catch {
      // The terminal has hung up.
    }
  };
}
