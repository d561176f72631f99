import type { Listener } from "../core/runs/events.ts";

/** Passes on what overlapping trials say as if they ran one after another: the oldest is live, and the others wait. */
export class OrderedOutput {
  private readonly trials: { waiting: (() => void)[]; isOver: boolean }[] = [];

  constructor(private readonly listener: Listener) {}

  /** The listener of the next trial. `announce` is called when its turn comes. */
  open(announce: () => void): { listener: Listener; close(): void } {
    const trial = { waiting: [announce], isOver: false };
    const say = (line: () => void): void => {
      trial.waiting.push(line);
      this.flush();
    };
    this.trials.push(trial);
    this.flush();
    return {
      listener: {
        event: (event) => say(() => this.listener.event?.(event)),
        notice: (notice) => say(() => this.listener.notice?.(notice)),
      },
      close: () => say(() => trial.isOver = true),
    };
  }

  private flush(): void {
    for (let oldest; (oldest = this.trials[0]); this.trials.shift()) {
      for (const line of oldest.waiting.splice(0)) line();
      if (!oldest.isOver) return;
    }
  }
}
