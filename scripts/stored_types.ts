/** All that a journal can hold, the features' jobs and effects included. generate_shapes.ts reads this. */
import type { Result } from "../lib/core/runs/events.ts";
import type { ReviewEffects } from "../lib/review/core/effects.ts";
import type { EffectKind, Outcome } from "../lib/core/runs/effects.ts";
import type { StoredReviewJob } from "../lib/review/core/migrate_job.ts";
import type { AgentState, End, Line } from "../lib/core/runs/history.ts";
import type { JudgeJob } from "../lib/eval/job_kind.ts";
import type { ReviewSummary } from "../lib/review/core/job.ts";
import type { ReleaseJob, SendJob } from "../lib/session/order_jobs.ts";
import type { PromptJob } from "../lib/session/prompt_job.ts";
import type { Start } from "../lib/core/runs/start.ts";
import type { StoredPart } from "../lib/journal/shapes.ts";

export interface Stored extends Record<StoredPart, unknown> {
  start: Start<PromptJob | SendJob | ReleaseJob | StoredReviewJob | JudgeJob>;
  line: Exclude<Line, End> | Omit<End, "result"> & { result: Result & { review?: Omit<ReviewSummary, "progress"> } };
  state: AgentState;
  /** A line does not say which kind of request its outcome answers, so its reader does. */
  outcome:
    & { [Kind in EffectKind]?: Outcome<Kind> }
    & {
      [Kind in keyof ReviewEffects]?: Partial<ReviewEffects[Kind]["outcome"]> | { cancelled: true } | { fault: string };
    };
}
