/** The calls that could tell two configurations apart, drawn from the rules and files of both. */
import { join } from "node:path";
import { covers, within } from "../../core/permissions/paths.ts";
import { listsSkill, type Rule } from "../../core/permissions/rule.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import { parseShell } from "../../core/permissions/shell/parse.ts";
import { matchesLine, possiblyMatches } from "../../core/permissions/shell/shell.ts";
import { BUILT_IN_NAMES, namesTool } from "../../core/tools/names.ts";
import { builtInTool, READ_TOOLS, WRITE_TOOLS } from "../../core/tools/table.ts";
import { makeRuleKey } from "./chains.ts";
import type { Delegation, ToolCall } from "./delegation.ts";
import { commandAsWritten, commandsNamedBy, coveredBy, filesNamedBy, fillGlob } from "./samples.ts";
import { escaped, isWrappable, READ_FORMS, RUN_FORMS, WRITE_FORMS } from "./spellings.ts";
import { bash, buildCall, fileCall } from "./ways.ts";

/** How many files on disk are tried for one pattern. Made-up names cover what these miss. */
const MAX_REAL_FILES = 20;
/** Deciding a command costs far more than deciding a file tool's call. */
const MAX_FILES_PER_FORM = 3;

/** Commands that a mode lets through, so that no rule need name them, and one that only a wide rule does. */
const COMMON_COMMANDS = [
  ..."status,log,diff,show,branch,blame x,ls-files".split(",").map((rest) => `git ${rest}`),
  ..."ls,pwd,cat x,head x,grep x x,find x,echo x,wc x,touch x,mkdir x,rm x,cp x y,mv x y,sh x".split(","),
];

/** What stands for a `*` in a command: a word, another, several, an option and a path outside the workspace. */
const ARGUMENTS = ["x", "other", "x y z", "-x", "../x"];

export class CallDrawer {
  private readonly drawn = new Map<string, ToolCall[]>();

  /** `delegation` must know the rules of both sides. `files` are absolute. */
  constructor(private readonly delegation: Delegation, private readonly files: ReadonlySet<string>) {}

  /** Calls that `rule` may bear on, the plainest first. A path in the workspace is relative. `Agent` calls are left out. */
  draw(rule: Rule): ToolCall[] {
    const key = makeRuleKey(rule);
    const calls = this.drawn.get(key) ?? [...BUILT_IN_NAMES, ...this.delegation.mcpTools]
      .filter((tool) => namesTool(rule.tool, tool)).flatMap((tool) => this.drawForTool({ ...rule, tool }));
    this.drawn.set(key, calls);
    return calls;
  }

  private drawForTool(rule: Rule): ToolCall[] {
    const { tool, specifier = "*" } = rule;
    const { rules, servers, settings: { config } } = this.delegation;
    const { pathParameter, runsIn, jobKind } = builtInTool(tool) ?? {};
    if (tool === "Agent" || tool === "ToolSearch") return [];
    if (tool === "Bash") return this.drawCommands(rule).map(bash);
    if (pathParameter) return this.drawFileCalls(rule);
    if (tool === "WebFetch") return this.drawHosts(rule).map((host) => buildCall(tool, { url: `https://${host}/` }));
    if (runsIn === "mcp") return servers.map((server) => buildCall(tool, { server }));
    if (tool === "Skill") {
      return config.skills.filter(({ invocable }) => invocable).flatMap(({ names }) => names.slice(0, 1))
        .filter((name) => listsSkill(specifier, name)).map((skill) => buildCall(tool, { skill }));
    }
    if (!jobKind) return [buildCall(tool)];
    const named = [specifier, ...rulesWithSpecifier(rules, [tool]).map(({ specifier }) => specifier)]
      .flatMap((list) => list.split(",")).map((entry) => commandAsWritten(entry));
    return [...new Set([...(config.namedJobs ?? []).map(({ name }) => name), ...named])]
      .map((name) => buildCall(tool, { name }));
  }

  private drawHosts(rule: Rule): string[] {
    const domains = [rule, ...rulesWithSpecifier(this.delegation.rules, [rule.tool])]
      .map(({ specifier = "domain:*" }) => specifier.slice("domain:".length).replace(/^\*$/, "example.com"));
    const hosts = domains.flatMap((domain) =>
      [domain, domain.replace(/^\*\./, ""), `other.${domain}`].map((host) => host.replaceAll("*", "www"))
    );
    return [...new Set([...hosts, "other.example"])];
  }

  /** A rule for one file tool also binds the others of its kind, and the shell. */
  private drawFileCalls(rule: Rule): ToolCall[] {
    const writes = WRITE_TOOLS.includes(rule.tool);
    const paths = this.drawPaths(rule);
    const tools = new Set([rule.tool, ...writes ? WRITE_TOOLS : READ_TOOLS]);
    const fill = (forms: string[], paths: string[]): ToolCall[] =>
      forms.flatMap((form) => paths.map((path) => bash(form.replace("FILE", () => escaped(path)))));
    return [
      ...[...tools].flatMap((tool) => paths.map((path) => fileCall(tool, path))),
      ...fill(writes ? ["echo x > FILE", "rm FILE"] : ["cat FILE"], paths),
      ...fill(rule.specifier === undefined ? [] : this.listNamedForms(writes), paths.slice(0, MAX_FILES_PER_FORM)),
    ];
  }

  /** For each `Bash` rule, a way to reach a file that it matches, and so may allow where the plainest are refused. */
  private listNamedForms(writes: boolean): string[] {
    const forms = (writes ? WRITE_FORMS : READ_FORMS).filter((form) => !/FOLDER|NAME/.test(form));
    const rules = rulesWithSpecifier(this.delegation.rules, ["Bash"]);
    return [...new Set(rules.flatMap(({ specifier }) => forms.find((form) => matchesLine(specifier, form)) ?? []))];
  }

  private drawPaths(rule: Rule): string[] {
    const { delegation, files } = this;
    const { scope } = delegation.main;
    const specifiers = rule.specifier === undefined ? ["**", "//**"] : [rule.specifier];
    const paths = specifiers.flatMap((specifier) => {
      const pattern = { ...rule, specifier };
      const own = coveredBy(pattern, scope);
      const real: string[] = [];
      for (const file of files) if (real.length < MAX_REAL_FILES && covers(own, file)) real.push(file);
      const madeUp = own.flatMap((one) => {
        const plain = fillGlob(one, "x", "");
        const others = [fillGlob(one, "other", ""), fillGlob(one, "other", "a/b/"), fillGlob(one, "", "")];
        return [plain, ...others, ...files.has(plain) ? [] : [join(plain, "x")]];
      });
      return filesNamedBy(pattern, delegation, new Set([...real, ...madeUp]));
    });
    const isHidden = (path: string): boolean => within(scope.session, path)?.startsWith(".") ?? true;
    const rank = (path: string): number => 2 * Number(isHidden(path)) + Number(!files.has(path));
    return [...new Set(paths)].sort((a, b) => rank(a) - rank(b)).map((path) => within(scope.session, path) || path);
  }

  private drawCommands(rule: Rule): string[] {
    const { specifier } = rule;
    const others = [...new Set(rulesWithSpecifier(this.delegation.rules, ["Bash"]).map((one) => one.specifier))];
    if (specifier === undefined) {
      return [...new Set([...others.map((other) => commandAsWritten(other)), ...COMMON_COMMANDS])];
    }
    const plain = commandAsWritten(specifier);
    const matching = [
      ...commandsNamedBy(rule, this.delegation),
      ...[...ARGUMENTS, ""].map((filler) => commandAsWritten(specifier, filler)),
      ...COMMON_COMMANDS,
    ].filter((line) => line && matchesLine(specifier, line));
    // A deny rule also catches its command in another order, or inside a command that another rule allows.
    const [program = "", ...words] = plain.split(" ");
    const options = words.filter((word) => word.startsWith("-"));
    const operands = words.filter((word) => !word.startsWith("-"));
    const letters = options.flatMap((word) => /^-\w+$/.test(word) ? [...word.slice(1)].map((one) => `-${one}`) : word);
    const open = others.filter((other) => other.endsWith("*"));
    const respelled = [
      ...[[...operands, ...options], [...operands, ...letters.toReversed()], [...words, "x"], ["-C", ".", ...words]]
        .map((rest) => [program, ...rest].join(" ")),
      ...open.filter((other) => other.startsWith(program)).map((other) => commandAsWritten(other, options.join(" "))),
      ...isWrappable(plain) ? RUN_FORMS.map((form) => form.replace("COMMAND", () => plain)) : [],
      ...open.map((other) => commandAsWritten(other, plain)),
    ].filter((line) => parseShell(line).commands.some((command) => possiblyMatches(specifier, command)));
    return [...new Set([...matching, ...respelled])];
  }
}
