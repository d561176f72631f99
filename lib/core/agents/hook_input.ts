import { MAIN_ID } from "../runs/agent_state.ts";

import type { Fields } from "../data.ts";

import { type Start, transcriptPath } from "../runs/start.ts";

import type { HookEvent } from "../hooks/config.ts";

import type { Mode } from "../permissions/mode.ts";

import type { Profile } from "../runs/profile.ts";

/** The agent that a hook is asked about. */
interface HookCaller {
  id: string;
  profile: Profile;
  isChild: boolean;
  mode: Mode;
  cwd: string;
}

/** What every hook reads, whatever its event adds. */
export function buildHookInput(
  event: HookEvent,
  session: Pick<Start, "sessionId" | "folder">,
  { id, profile, isChild, mode, cwd }: HookCaller,
): Fields {
  return {
    session_id: session.sessionId,
    transcript_path: transcriptPath(session, MAIN_ID),
    cwd,
    hook_event_name: event,
    permission_mode: mode,
    model: profile.route.model,
    ...isChild && { agent_id: id, agent_type: profile.type },
  };
}
