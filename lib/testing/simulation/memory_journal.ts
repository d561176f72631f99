import { JOB_KINDS } from "../../job_kinds.ts";
import type { Start } from "../../core/runs/start.ts";
import { Shelf } from "../../host/state/shelf.ts";
import { Journal } from "../../journal/journal.ts";
import { loadJobKind, sessionFor } from "../../run/job_kind.ts";
import { SerialPort } from "../../journal/port.ts";

/** A journal that is a string. */
export function openMemoryJournal(text: string): Journal {
  const lines = text.split("\n").slice(0, -1);
  const rest = text.slice(text.lastIndexOf("\n") + 1);
  return new Journal({
    path: "simulation",
    lastLine: () => rest || lines.at(-1)!,
    open() {
      let count = 0;
      return { next: () => lines[count++], rest: () => rest, lineAt: (number) => lines[number - 1]! };
    },
  });
}

/** A session of whichever kind of job `start` has. */
export async function openPort(start: Start): Promise<SerialPort> {
  return new SerialPort(start, sessionFor(await loadJobKind(start.job.kind, JOB_KINDS), JOB_KINDS), new Shelf());
}
