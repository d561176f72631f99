import { isToolUse } from "../../core/models/messages.ts";
import { quote } from "../../core/data.ts";
import type { Listener } from "../../core/runs/events.ts";
import { brief, dollars, loggable } from "../../core/text/plain.ts";
import type { EvalContext } from "../../eval/eval.ts";
import { terminalSize } from "../display.ts";
import type { Io } from "../io.ts";

const ERASE_LINE = "\r\x1b[K";

/** What an eval says on stderr while it runs: each warning once, and on a terminal a line that says how far it is. */
export class EvalDisplay implements Listener {
  private readonly warned = new Set<string>();
  private readonly isTerminal: boolean;
  private line = "";

  constructor(private readonly io: Io, private readonly isVerbose: boolean) {
    this.isTerminal = io.isProcess && Deno.stderr.isTerminal() && io.env.TERM !== "dumb";
  }

  readonly progress: EvalContext["onProgress"] = ({ name, done, total, spentUsd }) => {
    if (this.isVerbose) this.log(`reviewing ${name}`);
    if (!this.isTerminal) return;
    this.line = brief(
      loggable(`Review ${done + 1} of ${total}, ${dollars(spentUsd)} so far: ${name}`),
      terminalSize().columns - 1,
    );
    this.io.err(ERASE_LINE + this.line);
  };

  readonly notice: Listener["notice"] = (notice) => {
    if (notice.kind !== "warning" || this.warned.has(notice.text)) return;
    this.warned.add(notice.text);
    this.log(`warning: ${notice.text}`);
  };

  readonly event: Listener["event"] = (event) => {
    if (!this.isVerbose || event.type !== "assistant") return;
    for (const use of event.message.content.filter(isToolUse)) {
      this.log(`${event.agent_id} calls ${use.name} ${quote(use.input, 160)}`);
    }
  };

  close(): void {
    if (this.line) this.io.err(ERASE_LINE);
  }

  private log(text: string): void {
    this.io.err(`${this.line && ERASE_LINE}deputy: ${loggable(text)}\n${this.line}`);
  }
}
