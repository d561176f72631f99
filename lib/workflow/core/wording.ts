/** What a workflow's agents are told, and what its script and its caller are told of them. */
import { createSpeaker, type Speaker } from "../../core/text/phrases.ts";

const PHRASES = {
  persona: "You do one step of a workflow. A script will take your answer as data, so give exactly what is asked for.",
  task: "[deputy: this task comes from a workflow script, not from the user.]\n\n",
  unknownType: "there is no agent {type}; {hint}",
  noPrompt: "the prompt is empty",
  badOption: "{option} {problem}",
  lostOption: "agent() has no option {option}; did you mean {meant}?",
  lostIsolation: 'isolation must be "worktree", not {value}',
  fileField: "agent() has no option {option}; set {meant} in an agent's file, and name that with agentType",
  ignoredOption: "{path}: {option} {value} means nothing, so it is ignored",
  schemaNotObject: "must describe an object",
  schemaUnsatisfiable: "requires {name}, which it forbids",
  tooDeep: "no agent may start at this depth (CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH)",
  agentFailed: "{path}: {agent} did not finish: {reason}",
  moreFailed: "{path}: {count} more did not finish",
  noValue: "{path}: the script returned nothing, and --json-schema asks for a value",
  badValue: "{path}: the script's value does not fit --json-schema: {violations}",
  scriptEnded: "its workflow's script failed",
  logCut: "later lines are left out",
} as const;

export const tell: Speaker<typeof PHRASES> = createSpeaker(PHRASES);
