import type { Layer } from "./layer.ts";

/** An absent list allows all. */
export interface HttpHookLists {
  urls?: string[];
  envVars?: string[];
}

/** The setting that leaves only managed hooks on, if one does. A project cannot switch off its user's guards. */
export function findHookSwitch(layers: readonly Layer[]): string | undefined {
  const isOn = (key: "disableAllHooks" | "allowManagedHooksOnly", among: Layer[]): boolean =>
    !!among.findLast(({ settings }) => settings[key] != null)?.settings[key];
  if (isOn("allowManagedHooksOnly", layers.filter(({ managed }) => managed))) return "allowManagedHooksOnly";
  return isOn("disableAllHooks", layers.filter(({ projectDir }) => !projectDir)) ? "disableAllHooks" : undefined;
}

/** The lists add up. One binds a managed hook only if managed settings set it. */
export function mergeHttpHookLists(layers: readonly Layer[], forManaged: boolean): HttpHookLists {
  const joined = (key: "allowedHttpHookUrls" | "httpHookAllowedEnvVars"): string[] | undefined =>
    layers.some(({ settings, managed }) => settings[key] && (managed || !forManaged))
      ? layers.flatMap(({ settings }) => settings[key] ?? [])
      : undefined;
  return { urls: joined("allowedHttpHookUrls"), envVars: joined("httpHookAllowedEnvVars") };
}
