import { matchShape, problemIn } from "../core/documents/shape.ts";
import { lookUp } from "../core/data.ts";
import { DEPUTY_SETTINGS } from "../core/settings/schema.ts";
import type { JobKinds } from "./job_kind.ts";
import type { Layer } from "../core/settings/layer.ts";

/** Throws `BadInput` unless each key under `deputy` is the engine's own, or the well-formed table of a kind of job. */
export async function checkJobSettings(layers: readonly Layer[], kinds: JobKinds): Promise<void> {
  for (const { settings, document } of layers) {
    for (const [name, table] of Object.entries(settings.deputy ?? {})) {
      if (Object.hasOwn(DEPUTY_SETTINGS, name)) continue;
      const shape = (await lookUp(kinds, name)?.())?.settings;
      if (!shape) throw problemIn(document, { at: ["deputy", name], message: "is not a known key" });
      const checked = matchShape(shape, table ?? {});
      if (!("value" in checked)) throw problemIn(document, { ...checked, at: ["deputy", name, ...checked.at] });
    }
  }
}
