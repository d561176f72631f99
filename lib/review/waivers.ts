import { relative } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Waiver } from "./core/findings/findings.ts";
import { exists } from "../host/files.ts";
import { warn } from "../run/context.ts";
import type { JobInputs } from "./make_job.ts";
import { findWaiverFiles } from "./waiver_files.ts";
import { writtenByChange } from "./written_by_change.ts";

/** A file of waivers: where it lies, and what messages call it. */
interface Source {
  path: string;
  name: string;
}

/** The waivers of the trusted ref and of `--waivers`, expired ones included. None is the change's own. */
export async function readWaivers(inputs: JobInputs): Promise<Waiver[]> {
  const sources = projectSources(inputs);
  for (const file of inputs.request.waiverFiles ?? []) sources.push(...await flagSource(file, inputs));
  if (!sources.length) return [];

  const { readWaiverFile } = await import("./waiver_files.ts");
  const files = sources.map(({ path, name }) => readWaiverFile(path, name));
  const [error] = files.flatMap(({ errors }) => errors);
  if (error) throw new BadInput(`${error.path}:${error.line}: ${error.message}`);
  return files.flatMap(({ listed }) => listed).map(({ waiver }) => waiver);
}

function projectSources({ request: { sources }, loaded: { root, project }, context }: JobInputs): Source[] {
  const found = findWaiverFiles(root, sources.cwd, project).map((file) => ({ file, name: relative(root, file) }));
  if (sources.configRef || sources.checkout) {
    const prefix = sources.configRef ? `${sources.configRef}:` : "";
    return found.map(({ file, name }) => ({ path: project.onDisk(file), name: prefix + name }));
  }
  for (const { name } of found) {
    warn(context, `${name} is ignored, since the work tree may hold the change; pass --config-ref or --waivers`);
  }
  return [];
}

/** A file that the change has written counts only as the trusted ref has it. */
async function flagSource({ path, name }: Source, inputs: JobInputs): Promise<Source[]> {
  const { request: { sources: { configRef } }, loaded: { project }, context } = inputs;
  const written = await writtenByChange(path, inputs);
  if (!written) return [{ path, name }];

  await project.provide(written);
  const isInRef = configRef !== undefined && exists(project.onDisk(written));
  const outcome = isInRef ? `it is read from ${configRef}` : "it is ignored";
  warn(context, `--waivers: ${name} is part of the change, which cannot waive itself, so ${outcome}`);
  return isInRef ? [{ path: project.onDisk(written), name: `${configRef}:${name}` }] : [];
}
