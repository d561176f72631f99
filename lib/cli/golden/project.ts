import { dirname, join } from "node:path";
import { within } from "../../core/permissions/paths.ts";
import { exists, repositoryRoot } from "../../host/files.ts";

/**
 * The project that a folder of tests is about: the nearest folder that has a `.claude`, from `start` upwards. The
 * search ends at the top of the repository, or else at the current directory.
 */
export function findTestedProject(folder: string, cwd: string, start = folder): string {
  const top = repositoryRoot(folder) ?? (within(cwd, folder) ? cwd : dirname(start));
  let project = start;
  while (within(top, project) && !exists(join(project, ".claude"))) project = dirname(project);
  return project;
}
