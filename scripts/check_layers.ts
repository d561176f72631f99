/**
 * Fails if an import runs against the layers or against the stack of `core/`, if files import each other in a cycle at
 * run time, or if deterministic code reaches for a clock, randomness or I/O.
 */
import { dirname, join, relative } from "node:path";
import { ROOT } from "./shell.ts";

const ENGINE = ["core", "session", "journal", "host", "run"];
const FEATURES = ["review", "forge", "eval", "rules", "doctor", "workflow"];
/** What each folder of `lib/` may import besides itself. The engine names no feature. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  session: ["core"],
  journal: ["core"],
  host: ["core"],
  run: ["core", "session", "journal", "host"],
  review: [...ENGINE, "rules"],
  forge: [...ENGINE, "review"],
  eval: [...ENGINE, "review"],
  rules: ENGINE,
  doctor: ENGINE,
  workflow: ENGINE,
  "job_kinds.ts": [...ENGINE, ...FEATURES],
  library: [...ENGINE, ...FEATURES, "job_kinds.ts"],
  cli: [...ENGINE, ...FEATURES, "job_kinds.ts"],
  testing: [...ENGINE, ...FEATURES, "job_kinds.ts", "library", "cli"],
};
/** The folders of `core/`, from the bottom up. Each may import only those before it, types included. */
const CORE_STACK = [
  ...["text", "documents", "secrets", "schemas", "support", "tools", "permissions", "models", "sandbox", "hooks"],
  ...["definitions", "commands", "instructions", "runs", "settings", "agents", "telemetry"],
];
/** `new Date(value)` is left out: it only converts. */
const IMPURE =
  /\b(Deno\.|Date\b(?!\(\w)|performance\.|Math\.random|crypto\b|set(Timeout|Interval|Immediate)|fetch\(|process\.|console\.|Intl\.|localeCompare|toLocale)/;
/** What deterministic code may import from Node's library. */
const PURE_IMPORT =
  /from "node:(path|buffer)"|^import \{ (createHash|inflateSync|deflateRawSync, inflateRawSync) \} from /;
const DECODER = "lib/core/text/decode.ts";
const STARTER = "lib/host/programs.ts";
const ONE_IMPORTER: Record<string, RegExp> = { yaml: /^lib\/core\/documents\/yaml\.ts$/, commander: /^lib\/cli\// };

function* sources(dir: string): Generator<string> {
  for (const { name, isDirectory } of Deno.readDirSync(dir)) {
    if (isDirectory) yield* sources(join(dir, name));
    else if (name.endsWith(".ts")) yield join(dir, name);
  }
}

/** The project's files that a module loads before it runs. `import type` and `import()` are not among them. */
function staticImports(path: string): string[] {
  const statements = Deno.readTextFileSync(path).matchAll(
    /^(?:import|export) (?!type )(?:[^;"]*? from )?"(\.[^"]+\.ts)";/gm,
  );
  return [...statements].map(([, specifier]) => join(dirname(path), specifier!));
}

/** A chain of static imports from `path` that comes back to one of its own files. `visited` files are not searched twice. */
function cycleFrom(path: string, visited: Set<string>, chain: string[] = []): string[] | undefined {
  if (chain.includes(path)) return [...chain.slice(chain.indexOf(path)), path];
  if (visited.has(path)) return undefined;
  visited.add(path);
  for (const next of staticImports(path)) {
    const cycle = cycleFrom(next, visited, [...chain, path]);
    if (cycle) return cycle;
  }
  return undefined;
}

/** Whether a file is pure, deterministic or neither. That holds in a feature's `core/` and `session/` too. */
function findDiscipline(file: string): "core" | "session" | undefined {
  const folders = file.split("/").slice(1, 3);
  return folders.includes("core") ? "core" : folders.includes("session") ? "session" : undefined;
}

/** Why `file` may not import `target`, if it may not. Both are paths from the root. */
function objectToImport(file: string, target: string): string | undefined {
  const [, layer = "", folder = ""] = file.split("/");
  const [top, targetLayer = "", targetFolder = ""] = target.split("/");
  if (top !== "lib") return undefined;
  if (targetLayer !== layer && !MAY_IMPORT[layer]?.includes(targetLayer)) {
    return `${layer} must not import ${targetLayer}`;
  }
  const [own, other] = [file, target].map(findDiscipline);
  if (own && other !== own && other !== "core") return `${own} code must not import ${target}`;
  if (layer !== "core" || targetFolder.endsWith(".ts")) return undefined;
  if (!CORE_STACK.includes(targetFolder)) return `core/${targetFolder} has no place in CORE_STACK`;
  return CORE_STACK.indexOf(targetFolder) > CORE_STACK.indexOf(folder)
    ? `core/${folder} lies below core/${targetFolder}`
    : undefined;
}

const problems: string[] = [];
const visited = new Set<string>();
const versions = new Map<string, string>();
for (const path of sources(join(ROOT, "lib"))) {
  const file = relative(ROOT, path);
  const layer = file.split("/")[1]!;
  const cycle = cycleFrom(path, visited);
  if (cycle) problems.push(`an import cycle: ${cycle.map((one) => relative(ROOT, one)).join(" → ")}`);
  const isTest = file.endsWith("_test.ts");
  const discipline = isTest ? undefined : findDiscipline(file);
  const isPure = !!discipline;
  for (const [i, line] of Deno.readTextFileSync(path).split("\n").entries()) {
    const complain = (message: string): number => problems.push(`${file}:${i + 1}: ${message}`);
    const code = line.replace(/"(\\.|[^"\\])*"|\/\/.*|^\s*\/?\*.*/g, "");
    if (isPure && IMPURE.test(code)) complain(`${layer} must be deterministic, and this uses ${IMPURE.exec(code)![0]}`);
    if (discipline === "core" && /(?<!\.)\b(async|await)\b(?!:)/.test(code)) complain("core must be synchronous");
    if (!isTest && ["journal", "run", "library"].includes(layer) && /\bDeno\./.test(code)) {
      complain("this layer must leave Deno.* to host");
    }

    if (/^\s*fc\.assert\(/.test(code)) complain("fc.assert must be awaited");

    const specifier = /(?:from |import\()"([^"]+)"/.exec(line)?.[1] ?? "";
    const [, name, version] = /^npm:(@?[^@]+)@([^/]+)/.exec(specifier) ?? [];
    if (name && (versions.get(name) ?? version) !== version) {
      complain(`${name} is also imported at ${versions.get(name)}`);
    }
    if (name) versions.set(name, version!);
    if (isTest) continue;
    if (layer !== "testing" && file !== DECODER && /\bTextDecoder|readTextFile/.test(code)) {
      complain(`only ${DECODER} may turn bytes into text`);
    }
    if (layer !== "testing" && file !== STARTER && code.includes("new Deno.Command")) {
      complain(`only ${STARTER} may start a program`);
    }
    if (name && ONE_IMPORTER[name]?.test(file) === false) complain(`${name} must not be imported here`);
    if (isPure && specifier.startsWith("node:") && !PURE_IMPORT.test(line)) {
      complain(`${layer} must not import ${specifier}`);
    }
    const objection = specifier.startsWith(".") && objectToImport(file, relative(ROOT, join(dirname(path), specifier)));
    if (objection) complain(objection);
  }
}
console.log(problems.join("\n") || "The layers hold.");
Deno.exit(problems.length ? 1 : 0);
