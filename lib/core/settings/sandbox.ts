import * as v from "npm:valibot@1.6.0";
import { fields, FILLED_TEXT } from "../documents/shape.ts";

const maybe = v.nullish;
const BOOLEAN = maybe(v.boolean());
const TEXTS = maybe(v.array(FILLED_TEXT));
const PROGRAM = maybe(v.pipe(v.string(), v.startsWith("/", "must be an absolute path")));
const ONE_OR_MORE = v.lazy((value) => Array.isArray(value) ? v.array(FILLED_TEXT) : FILLED_TEXT);
const MODE = v.picklist(["deny", "mask"]);

const PATH_RULE = fields(v.looseObject({ path: ONE_OR_MORE, access: maybe(v.literal("write")) }));
const PATH_RULES = maybe(v.array(v.lazy((value) => typeof value === "string" ? FILLED_TEXT : PATH_RULE)));
const DOMAIN_RULE = fields(v.looseObject({ domain: ONE_OR_MORE }));
const DOMAIN_RULES = maybe(v.array(v.lazy((value) => typeof value === "string" ? FILLED_TEXT : DOMAIN_RULE)));

/** The keys of `sandbox` that deputy reads. support/sandbox.ts says what becomes of the others. */
export const SANDBOX = fields(v.looseObject({
  /** Run commands in the sandbox. */
  enabled: BOOLEAN,
  /** `false` runs them outside when it cannot start. */
  failIfUnavailable: BOOLEAN,
  /** A sandboxed command needs no allow rule. */
  autoAllowBashIfSandboxed: BOOLEAN,
  /** The model may ask to run a command outside. */
  allowUnsandboxedCommands: BOOLEAN,
  /** Commands that run outside. */
  excludedCommands: TEXTS,
  allowManagedExcludedCommandsOnly: BOOLEAN,
  bwrapPath: PROGRAM,
  socatPath: PROGRAM,
  filesystem: maybe(fields(v.looseObject({
    allowWrite: TEXTS,
    denyWrite: TEXTS,
    denyRead: TEXTS,
    allowRead: TEXTS,
    allowManagedReadPathsOnly: BOOLEAN,
    allow: PATH_RULES,
    deny: PATH_RULES,
    ask: PATH_RULES,
  }))),
  network: maybe(fields(v.looseObject({
    allowedDomains: TEXTS,
    deniedDomains: TEXTS,
    deny: DOMAIN_RULES,
    ask: DOMAIN_RULES,
    strictAllowlist: BOOLEAN,
    allowManagedDomainsOnly: BOOLEAN,
  }))),
  credentials: maybe(fields(v.looseObject({
    preset: maybe(v.picklist(["standard", "none"])),
    files: maybe(v.array(fields(v.looseObject({ path: FILLED_TEXT, mode: MODE })))),
    envVars: maybe(v.array(fields(v.looseObject({ name: FILLED_TEXT, mode: MODE })))),
  }))),
}));

export type SandboxSettings = v.InferOutput<typeof SANDBOX>;
