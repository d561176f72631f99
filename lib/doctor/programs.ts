import { getErrorMessage } from "../core/bad_input.ts";
import { failed, passed } from "./core/diagnosis.ts";
import { FIXES } from "./core/fixes.ts";
import { describeOldGit, OLDEST_GIT } from "../host/git/version.ts";
import { gitVersion, isInRepository, ripgrepVersion } from "../host/program_checks.ts";
import { type Check, diagnose } from "./check.ts";

export const checkGit: Check = ({ cwd, toolEnv }) => [
  diagnose("git", `install git ${OLDEST_GIT} or newer, and put it on PATH`, async () => {
    const version = await gitVersion(cwd, toolEnv);
    const tooOld = describeOldGit(version);
    if (tooOld) throw new Error(tooOld);
    try {
      if (await isInRepository(cwd, toolEnv)) return passed(version);
      return passed(`${version}; this folder is in no repository, which --base and worktrees need`);
    } catch (error) {
      return failed(getErrorMessage(error), FIXES.badRepository);
    }
  }),
];

export const checkRipgrep: Check = ({ cwd, env, toolEnv }) => [
  diagnose("ripgrep", FIXES.ripgrep, async () => passed(await ripgrepVersion(cwd, env, toolEnv))),
];
