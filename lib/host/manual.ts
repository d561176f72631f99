import agents from "../../docs/agents.md" with { type: "text" };
import permissions from "../../docs/permissions.md" with { type: "text" };
import security from "../../docs/security.md" with { type: "text" };
import review from "../../docs/review.md" with { type: "text" };
import ci from "../../docs/ci.md" with { type: "text" };
import workflows from "../../docs/workflows.md" with { type: "text" };
import recording from "../../docs/recording.md" with { type: "text" };
import testing from "../../docs/testing.md" with { type: "text" };
import models from "../../docs/models.md" with { type: "text" };
import library from "../../docs/library.md" with { type: "text" };
import reference from "../../docs/reference.md" with { type: "text" };
import status from "../../docs/status.md" with { type: "text" };
import evalPage from "../../docs/eval.md" with { type: "text" };
import changelog from "../../CHANGELOG.md" with { type: "text" };

const PAGES = {
  agents,
  permissions,
  security,
  review,
  ci,
  workflows,
  recording,
  testing,
  models,
  library,
  reference,
  status,
  eval: evalPage,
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
