import type { Mode } from "./mode.ts";

export type PermissionUpdate =
  | { type: "addRules" | "replaceRules" | "removeRules"; behavior: "allow" | "ask" | "deny"; rules: string[] }
  | { type: "addDirectories" | "removeDirectories"; directories: string[] }
  | { type: "setMode"; mode: Mode };
