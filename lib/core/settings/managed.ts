/** Managed settings that make deputy ignore the lists in other settings files. */
import type { EffortCaps, ModelLists } from "../models/route.ts";
import type { Layer } from "./layer.ts";
import type { Settings } from "./schema.ts";

/** A setting's value in the highest-priority managed file that sets it. */
export function managedSetting<K extends keyof Settings>(layers: readonly Layer[], key: K): Settings[K] | undefined {
  return layers.findLast(({ managed, settings }) => managed && settings[key] != null)?.settings[key];
}

export function managedRulesOnly(layers: readonly Layer[]): boolean {
  return !!managedSetting(layers, "allowManagedPermissionRulesOnly");
}

/** Under `allowManagedPermissionRulesOnly`, takes the allow rules out of every other file, with a warning. */
export function withManagedRulesOnly(layers: Layer[]): Layer[] {
  if (!managedRulesOnly(layers)) return layers;
  return layers.map((layer) => {
    if (layer.managed || !layer.rules.allow.length) return layer;
    const { path, lineOf } = layer.document;
    const message = "these allow rules are ignored, because managed settings have allowManagedPermissionRulesOnly";
    return {
      ...layer,
      rules: { ...layer.rules, allow: [] },
      warnings: [...layer.warnings, {
        path,
        line: lineOf(["permissions"]),
        severity: "warning",
        code: "settings",
        message,
      }],
    };
  });
}

/** No file can raise another's cap, so each is kept. */
export function listEffortCaps(layers: readonly Layer[]): EffortCaps[] {
  return layers.flatMap(({ settings: { maxEffortLevel: all, modelSettings } }) => {
    const byModel = Object.entries(modelSettings ?? {})
      .flatMap(([model, { maxEffortLevel }]) => maxEffortLevel ? [[model, maxEffortLevel]] : []);
    return all || byModel.length ? [{ ...all && { all }, byModel: Object.fromEntries(byModel) }] : [];
  });
}

/** The lists of all files add up, but none can lengthen a managed `availableModels`. */
export function mergeModelLists(layers: readonly Layer[]): ModelLists | undefined {
  const counted = managedSetting(layers, "availableModels") ? layers.filter(({ managed }) => managed) : layers;
  const available = counted.flatMap(({ settings }) => settings.availableModels ? [settings.availableModels] : []);
  const denied = layers.flatMap(({ settings }) => settings.deniedModels ?? []);
  if (!available.length) return denied.length ? { denied } : undefined;
  const exact = counted.some(({ settings }) => settings.availableModelsMatch === "exact");
  return { available: available.flat(), exact, denied };
}
