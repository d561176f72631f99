import budget from "../../docs/budget.md" with { type: "text" };
import ci from "../../docs/ci.md" with { type: "text" };
import cli from "../../docs/cli.md" with { type: "text" };
import commands from "../../docs/commands.md" with { type: "text" };
import context from "../../docs/context.md" with { type: "text" };
import definitions from "../../docs/definitions.md" with { type: "text" };
import differences from "../../docs/differences.md" with { type: "text" };
import evalPage from "../../docs/eval.md" with { type: "text" };
import hooks from "../../docs/hooks.md" with { type: "text" };
import instructions from "../../docs/instructions.md" with { type: "text" };
import library from "../../docs/library.md" with { type: "text" };
import lifecycle from "../../docs/lifecycle.md" with { type: "text" };
import mcp from "../../docs/mcp.md" with { type: "text" };
import models from "../../docs/models.md" with { type: "text" };
import permissions from "../../docs/permissions.md" with { type: "text" };
import pullRequests from "../../docs/pull-requests.md" with { type: "text" };
import recording from "../../docs/recording.md" with { type: "text" };
import results from "../../docs/results.md" with { type: "text" };
import review from "../../docs/review.md" with { type: "text" };
import findings from "../../docs/review-findings.md" with { type: "text" };
import policy from "../../docs/review-policy.md" with { type: "text" };
import reviewResults from "../../docs/review-results.md" with { type: "text" };
import run from "../../docs/run.md" with { type: "text" };
import sandbox from "../../docs/sandbox.md" with { type: "text" };
import settings from "../../docs/settings.md" with { type: "text" };
import sdk from "../../docs/sdk.md" with { type: "text" };
import telemetry from "../../docs/telemetry.md" with { type: "text" };
import testing from "../../docs/testing.md" with { type: "text" };
import threats from "../../docs/threats.md" with { type: "text" };
import workflows from "../../docs/workflows.md" with { type: "text" };
import rules from "../../docs/rules.md" with { type: "text" };
import changelog from "../../CHANGELOG.md" with { type: "text" };

const PAGES = {
  run,
  definitions,
  instructions,
  workflows,
  rules,
  review,
  "review-policy": policy,
  "review-findings": findings,
  "review-results": reviewResults,
  "pull-requests": pullRequests,
  eval: evalPage,
  ci,
  permissions,
  hooks,
  sandbox,
  threats,
  mcp,
  models,
  results,
  budget,
  commands,
  context,
  lifecycle,
  recording,
  telemetry,
  testing,
  library,
  sdk,
  cli,
  settings,
  differences,
  changelog,
};

/** The padding that lines tables up would cost a third of the tokens. */
function unpadded(page: string): string {
  return page.replace(/^\|.*/gm, (row) => row.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---"));
}

/** The pages that `deputy-guide` answers from. */
export const MANUAL: string = Object.entries(PAGES).map(([name, text]) =>
  `<page path="docs/${name}.md">\n${unpadded(text)}</page>`
).join("\n");
