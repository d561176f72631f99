// Writes testdata/claude_code_settings_keys.json from the Agent SDK's typings. `npm pack` fetches no platform binary.
const PACKAGE = "@anthropic-ai/claude-agent-sdk@0.3.358";

const dir = Deno.makeTempDirSync();
const script = `npm pack --silent ${PACKAGE} >&2 && tar xzOf *.tgz package/sdk.d.ts`;
const { success, stdout } = new Deno.Command("sh", { args: ["-c", script], cwd: dir, stderr: "inherit" }).outputSync();
Deno.removeSync(dir, { recursive: true });
if (!success) throw new Error(`cannot fetch ${PACKAGE}`);

const typings = new TextDecoder().decode(stdout);
const keys: string[] = [];
const hookFields = new Set<string>();
let table = "";
for (const [, indent, name] of /interface Settings \{[^]*?^\}/m.exec(typings)![0].matchAll(/^( +)([\w$]+)\??: /gm)) {
  const depth = indent!.length / 4;
  if (depth === 1) keys.push(table = name!);
  if (depth === 2 && ["permissions", "sandbox"].includes(table)) keys.push(`${table}.${name}`);
  if (depth === 4 && table === "hooks") hookFields.add(name!);
}
const hookEvents = /const HOOK_EVENTS: readonly \[(.*)\]/.exec(typings)![1]!.match(/\w+/g);
Deno.writeTextFileSync(
  new URL("../testdata/claude_code_settings_keys.json", import.meta.url),
  `${JSON.stringify({ package: PACKAGE, keys, hookEvents, hookFields: [...hookFields] }, null, 2)}\n`,
);
