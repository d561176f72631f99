/** What `--help` says about each command, besides its flags. */
import { EXIT } from "../core/runs/events.ts";
import type { ExitCode } from "./exit_codes.ts";

export interface HelpTopic {
  /** Follows the command's description, and explains its operands. */
  details?: string;
  /** Shell lines. They use no single quotes, inside which a line could not be continued. */
  examples: string[];
  /** Those besides `COMMON_EXITS`. */
  exits?: ExitCode[];
}

export const COMMON_EXITS: ExitCode[] = [EXIT.success, EXIT.badInput, EXIT.untrusted];
const SIGNALS = [EXIT.SIGHUP, EXIT.SIGINT, EXIT.SIGPIPE, EXIT.SIGTERM];
const REMOTE = [EXIT.providerFatal, EXIT.providerPassing];
const RUN = [EXIT.limit, ...REMOTE, EXIT.diverged, ...SIGNALS];
const CHECK = [EXIT.blocked];
const ALL = [...CHECK, ...RUN];

const IDS = 'Find the session with "deputy tasks", and the id of the agent with "deputy tasks SESSION".';

/** By the words that follow `deputy`. */
export const HELP_TOPICS: Record<string, HelpTopic> = {
  "": {
    details: `For a command's flags, add --help to it. Those of -p are in "deputy run --help".`,
    examples: ["deputy doctor", 'deputy -p "Explain this project."', "deputy review --base main"],
    exits: ALL,
  },
  "run": {
    details: "Text that is piped to stdin is the prompt, or is added to it. Write the prompt before any flag that " +
      "takes a list, such as --allowedTools.",
    examples: ['deputy -p "Fix the typos in README.md." --allowedTools Edit --max-budget-usd 1'],
    exits: RUN,
  },
  "workflow": {
    details: "Name a script in .claude/workflows, or give a file. The text is the script's input.",
    examples: ["deputy workflow", 'deputy workflow triage "The build is slow."'],
    exits: RUN,
  },
  "review": {
    details: "The reviewers are agents that work in parallel and can only read.",
    examples: ["deputy review --base main --dry-run", "deputy review --base main --out json=review.json"],
    exits: ALL,
  },
  "eval": {
    details: "A suite is a YAML file that lists changes and their defects. A low score fails only with --baseline.",
    examples: ["deputy eval --bundled --max-budget-usd 5"],
    exits: [...CHECK, ...SIGNALS],
  },
  "merge": {
    details: "Each file is the JSON result of one --shard.",
    examples: ["deputy merge shard1.json shard2.json"],
    exits: CHECK,
  },
  "post": {
    details: "The CI job's environment names the pull request, and holds the token for GitHub or GitLab.",
    examples: ["deputy post review.json"],
    exits: REMOTE,
  },
  "replay": {
    details: "The file is a journal, which --record writes. A faithful replay exits as the recorded run did.",
    examples: ["deputy replay run.jsonl"],
    exits: ALL,
  },
  "resume": {
    details: "Give the session's id, or the journal that --record wrote.",
    examples: ["deputy resume run.jsonl"],
    exits: ALL,
  },
  "test": {
    details: "A golden case runs agents on a scripted model, and compares the transcript with a stored one. A " +
      "property says what agents may never do. Neither needs a key.",
    examples: ["deputy test"],
    exits: CHECK,
  },
  "agents": { examples: ["deputy agents --json"] },
  "explain": {
    details: "The type is an agent's name, as in the list of agents.",
    examples: ["deputy explain general-purpose"],
  },
  "lint": {
    details: "With no path, it checks the project's configuration.",
    examples: ["deputy lint --strict"],
    exits: CHECK,
  },
  "rules": { examples: ['deputy rules check "Read(README.md)"', "deputy rules diff main"], exits: CHECK },
  "rules check": {
    details: "Write the call as a permission rule. The check fails if the call is denied or needs an approval.",
    examples: ['deputy rules check "Bash(git push)" --as general-purpose'],
    exits: CHECK,
  },
  "rules diff": {
    details: "The base is a branch, a tag or a commit. The check fails if agents may do more than they could there.",
    examples: ["deputy rules diff main"],
    exits: CHECK,
  },
  "rules audit": {
    details: "A recording is a journal or a Claude Code transcript. The check fails if a call that ran is now denied.",
    examples: ["deputy rules audit run.jsonl"],
    exits: CHECK,
  },
  "doctor": { examples: ["deputy doctor --model haiku"], exits: CHECK },
  "tasks": {
    details: "A session is one run of deputy. Give its id, or the journal that --record wrote.",
    examples: ["deputy tasks", "deputy tasks run.jsonl"],
  },
  "tasks show": { details: IDS, examples: ["deputy tasks show run.jsonl 0.1"] },
  "tasks attach": { details: IDS, examples: ["deputy tasks attach run.jsonl 0.1"] },
  "tasks send": {
    details: IDS,
    examples: ['deputy tasks send run.jsonl 0.1 "Check the tests too."'],
    exits: [EXIT.limit, ...REMOTE, ...SIGNALS],
  },
  "tasks stop": { details: IDS, examples: ["deputy tasks stop run.jsonl 0.1"] },
  "tasks release": { details: IDS, examples: ["deputy tasks release run.jsonl 0.1"] },
  "report": { examples: ["deputy report run.jsonl -o run.html"] },
  "init": { examples: ["deputy init --ci github"] },
};
