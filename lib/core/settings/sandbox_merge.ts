/** Joins the `sandbox` settings of all files. What tightens counts from every file; what loosens, only from some. */
import { dirname, resolve } from "node:path";
import { quote } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { rulesWithSpecifier } from "../permissions/scope.ts";
import type { Layer } from "./layer.ts";
import type { SandboxSettings } from "./sandbox.ts";
import { isDomainEntry } from "../sandbox/domains.ts";
import type { DomainList, ListedPath, SandboxPolicy } from "../permissions/sandbox_policy.ts";

export interface SandboxContext {
  /** `--sandbox` was given. */
  byFlag: boolean;
  /** The project's files are those of `--config-ref`, so the change under review did not write them. */
  trustsProject: boolean;
  cwd: string;
  home: string;
}

type Getter<T> = (settings: SandboxSettings) => T | null | undefined;
/** Why a file may not loosen a setting, if so. */
type Objection = (layer: Layer) => string | undefined;
type PathRules = NonNullable<SandboxSettings["filesystem"]>["deny"];

/** `layers` go from the weakest to the strongest. There is no policy if the sandbox is off. */
export function mergeSandboxPolicy(
  layers: readonly Layer[],
  context: SandboxContext,
): { policy?: SandboxPolicy; diagnostics: Diagnostic[] } {
  const merge = new Merge(layers, context);
  return { policy: merge.policy(), diagnostics: merge.diagnostics };
}

class Merge {
  readonly diagnostics: Diagnostic[] = [];
  /** Why a project's files may only tighten the sandbox, if so. */
  private readonly lock?: string;

  constructor(private readonly layers: readonly Layer[], private readonly context: SandboxContext) {
    const operators = layers.filter(({ managed, fromFlag }) => managed || fromFlag);
    if (
      strongest(operators, (s) => s.allowUnsandboxedCommands) === false ||
      this.isManaged((s) => s.network?.allowManagedDomainsOnly)
    ) {
      this.lock = "managed settings or --settings lock the sandbox";
    } else if (!context.trustsProject && (context.byFlag || strongest(this.outsideProject, (s) => s.enabled))) {
      this.lock = "a checkout cannot loosen a sandbox that it did not turn on; use --settings or --config-ref";
    }
  }

  policy(): SandboxPolicy | undefined {
    const { byFlag } = this.context;
    if (!byFlag && !this.layers.some(({ settings }) => settings.sandbox?.enabled)) return undefined;
    if (!this.tighteningSwitch("enabled", (s) => s.enabled) && !byFlag) return undefined;
    const isOptional = this.looseningSwitch(
      "failIfUnavailable",
      ({ failIfUnavailable }) => failIfUnavailable == null ? undefined : !failIfUnavailable,
    );
    const onlyManagedCommands = this.managedOnly(
      "allowManagedExcludedCommandsOnly",
      (s) => s.allowManagedExcludedCommandsOnly,
    );
    const onlyManagedReads = this.managedOnly(
      "filesystem.allowManagedReadPathsOnly",
      (s) => s.filesystem?.allowManagedReadPathsOnly,
    );
    this.warnOfMasks();
    return {
      requiredBy: byFlag ? "--sandbox" : isOptional ? undefined : "sandbox.enabled",
      autoAllow: this.looseningSwitch("autoAllowBashIfSandboxed", (s) => s.autoAllowBashIfSandboxed),
      allowUnsandboxed: this.looseningSwitch("allowUnsandboxedCommands", (s) => s.allowUnsandboxedCommands),
      excludedCommands: this.looseningLists("excludedCommands", (s) => s.excludedCommands, onlyManagedCommands)
        .flatMap(([, list]) => list),
      allowWrite: [
        ...this.openedPaths("filesystem.allowWrite", (s) => s.filesystem?.allowWrite),
        ...this.openedPaths("filesystem.allow", (s) => pathsIn(s.filesystem?.allow)),
      ],
      allowRead: this.openedPaths("filesystem.allowRead", (s) => s.filesystem?.allowRead, onlyManagedReads),
      denyWrite: this.closedPaths((
        { filesystem: f },
      ) => [...f?.denyWrite ?? [], ...pathsIn(f?.deny), ...pathsIn(f?.ask)]),
      denyRead: this.closedPaths(({ filesystem: f, credentials }) => [
        ...f?.denyRead ?? [],
        ...pathsIn([...f?.deny ?? [], ...f?.ask ?? []].filter((rule) => typeof rule === "string" || !rule.access)),
        ...credentials?.files?.map(({ path }) => path) ?? [],
      ]),
      hidesCredentials: !this.looseningSwitch(
        "credentials.preset",
        ({ credentials: c }) => c?.preset && c.preset === "none",
      ),
      hiddenVariables: valuesIn(this.layers, (s) => s.credentials?.envVars).flatMap(([, list]) =>
        list.map(({ name }) => name)
      ),
      network: this.network(),
      bwrapPath: this.program("bwrapPath"),
      socatPath: this.program("socatPath"),
    };
  }

  private get outsideProject(): Layer[] {
    return this.layers.filter(({ projectDir }) => !projectDir);
  }

  private network(): DomainList | undefined {
    const onlyManaged = this.managedOnly("network.allowManagedDomainsOnly", (s) => s.network?.allowManagedDomainsOnly);
    const isStrict = strongest(this.outsideProject, (s) => s.network?.strictAllowlist);
    const objection: Objection = (layer) =>
      onlyManaged(layer) ?? (isStrict && layer.projectDir ? "sandbox.network.strictAllowlist is set" : undefined);
    const allowed = this.looseningLists("network.allowedDomains", (s) => s.network?.allowedDomains, objection)
      .flatMap(([layer, list]) => this.domains(layer, "network.allowedDomains", list, "warning"));
    return allowed.length ? { allowed, denied: this.layers.flatMap((layer) => this.deniedDomains(layer)) } : undefined;
  }

  private deniedDomains(layer: Layer): string[] {
    const network = layer.settings.sandbox?.network;
    const byRules = (["deny", "ask"] as const).flatMap((key) => {
      const rules = (network?.[key] ?? []).map((rule) => typeof rule === "string" ? { domain: rule } : rule);
      for (const rule of rules.filter((rule) => ["access", "path", "when", "unless"].some((part) => part in rule))) {
        this.report(layer, `network.${key}`, `closes all of ${rule.domain}, because deputy does not read requests`);
      }
      return this.domains(layer, `network.${key}`, rules.flatMap(({ domain }) => domain), "error");
    });
    const byWebFetch = rulesWithSpecifier([...layer.rules.deny, ...layer.rules.ask], ["WebFetch"])
      .map(({ specifier }) => specifier!.replace(/^domain:/, ""));
    const listed = this.domains(layer, "network.deniedDomains", network?.deniedDomains ?? [], "error");
    return [...listed, ...byRules, ...byWebFetch];
  }

  /** An entry that matches nothing is an error in a list that forbids. */
  private domains(layer: Layer, key: string, entries: string[], severity: Diagnostic["severity"]): string[] {
    for (const entry of entries.filter((entry) => !isDomainEntry(entry))) {
      this.report(
        layer,
        key,
        `has ${quote(entry)}, which matches no host; write example.com or *.example.com`,
        severity,
      );
    }
    return entries.filter(isDomainEntry);
  }

  /** If a file outside the project turns it on, the project's cannot turn it off. */
  private tighteningSwitch(key: string, get: Getter<boolean>): boolean {
    const isFixed = (this.context.byFlag || strongest(this.outsideProject, get)) === true;
    const counted = valuesIn(this.layers, get).filter(([layer, isOn]) => {
      if (isOn || !isFixed || !layer.projectDir) return true;
      this.report(layer, key, "is ignored: a project cannot turn off what was turned on outside it");
      return false;
    });
    return counted.at(-1)?.[1] ?? false;
  }

  /** If a file outside the project turns it off, the project's cannot turn it on. */
  private looseningSwitch(key: string, get: Getter<boolean>): boolean {
    const isFixed = strongest(this.outsideProject, get) === false;
    const objection: Objection = ({ projectDir }) =>
      isFixed && projectDir ? "a project cannot loosen what was set outside it" : undefined;
    return valuesIn(this.layers, get).filter(([layer, isOn]) => !isOn || this.mayLoosen(layer, key, objection))
      .at(-1)?.[1] ?? false;
  }

  /** The lists of those files that may loosen the sandbox. */
  private looseningLists(key: string, get: Getter<string[]>, objection?: Objection): [Layer, string[]][] {
    return valuesIn(this.layers, get).filter(([layer, list]) => list.length && this.mayLoosen(layer, key, objection));
  }

  private mayLoosen(layer: Layer, key: string, objection?: Objection): boolean {
    const reason = objection?.(layer) ?? (layer.projectDir && this.lock);
    if (reason) this.report(layer, key, `is ignored: ${reason}`);
    return !reason;
  }

  private isManaged(get: Getter<boolean>): boolean {
    return !!strongest(this.layers.filter(({ managed }) => managed), get);
  }

  /** For a managed key that makes deputy ignore the lists in other files. */
  private managedOnly(key: string, get: Getter<boolean>): Objection {
    for (const [layer, isOn] of valuesIn(this.layers, get)) {
      if (isOn && !layer.managed) this.report(layer, key, "counts only in managed settings, so it is ignored");
    }
    return ({ managed }) => this.isManaged(get) && !managed ? `managed settings have sandbox.${key}` : undefined;
  }

  private openedPaths(key: string, get: Getter<string[]>, objection?: Objection): string[] {
    return this.looseningLists(key, get, objection).flatMap(([layer, list]) =>
      list.flatMap((text) => {
        const { path, glob } = this.listedPath(text, layer);
        if (glob) this.report(layer, key, `has ${text}, which is ignored: name a folder or a file, with no wildcard`);
        return glob ? [] : [path];
      })
    );
  }

  private closedPaths(get: Getter<string[]>): ListedPath[] {
    return valuesIn(this.layers, get).flatMap(([layer, list]) => list.map((text) => this.listedPath(text, layer)));
  }

  /** Unlike in a permission rule, `/x` is absolute. A relative path is from the project, or from the file's folder. */
  private listedPath(text: string, { projectDir, fromFlag, document }: Layer): ListedPath {
    const { cwd, home } = this.context;
    const steps = text.replace(/\/\*\*\/?$/, "/").split("/");
    const wild = steps.findIndex((step) => /[*?[{]/.test(step));
    const fixed = wild < 0 ? steps.join("/") : steps.slice(0, wild).map((step) => `${step}/`).join("");
    const from = projectDir ?? (fromFlag ? cwd : dirname(document.path));
    const path = /^~(\/|$)/.test(fixed) ? resolve(home, `./${fixed.slice(1)}`) : resolve(from, fixed);
    return wild < 0 ? { path } : { path, glob: steps.slice(wild).join("/") };
  }

  /** It runs outside the sandbox, so no project chooses it. */
  private program(key: "bwrapPath" | "socatPath"): string | undefined {
    for (const [layer] of valuesIn(this.layers, (s) => s[key])) {
      if (layer.projectDir) this.report(layer, key, "is ignored in a project's settings");
    }
    return strongest(this.outsideProject, (s) => s[key]);
  }

  private warnOfMasks(): void {
    for (const key of ["files", "envVars"] as const) {
      for (const [layer, list] of valuesIn<{ mode: string }[]>(this.layers, (s) => s.credentials?.[key])) {
        if (!list.some(({ mode }) => mode === "mask")) continue;
        this.report(layer, `credentials.${key}`, "has the mode mask, which acts as deny");
      }
    }
  }

  private report({ document }: Layer, key: string, text: string, severity: Diagnostic["severity"] = "warning"): void {
    const line = document.lineOf(["sandbox", ...key.split(".")]);
    const message = `sandbox.${key} ${text}`;
    this.diagnostics.push({ path: document.path, line, severity, code: "settings", message });
  }
}

/** Each file that has a setting, with its value. */
function valuesIn<T>(layers: readonly Layer[], get: Getter<T>): [Layer, T][] {
  return layers.flatMap((layer): [Layer, T][] => {
    const value = get(layer.settings.sandbox ?? {});
    return value == null ? [] : [[layer, value]];
  });
}

function strongest<T>(layers: readonly Layer[], get: Getter<T>): T | undefined {
  return valuesIn(layers, get).at(-1)?.[1];
}

function pathsIn(rules: PathRules): string[] {
  return (rules ?? []).flatMap((rule) => typeof rule === "string" ? rule : rule.path);
}
