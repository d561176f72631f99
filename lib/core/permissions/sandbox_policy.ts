/** A path from the settings: a folder or file, and after it the part that has wildcards, if any does. */
export interface ListedPath {
  path: string;
  glob?: string;
}

/** The `sandbox` settings of all files, joined. A configuration has one only if the sandbox is on. Paths are absolute. */
export interface SandboxPolicy {
  /** The flag or setting that turned the sandbox on. Absent under `failIfUnavailable: false`. */
  requiredBy?: string;
  /** A sandboxed command needs no allow rule. */
  autoAllow: boolean;
  /** A call may ask to run outside. */
  allowUnsandboxed: boolean;
  /** Specifiers, as in `Bash(…)`, of the commands that run outside. */
  excludedCommands: string[];
  allowWrite: string[];
  denyWrite: ListedPath[];
  allowRead: string[];
  denyRead: ListedPath[];
  /** The usual credential files cannot be read. */
  hidesCredentials: boolean;
  hiddenVariables: string[];
  network?: DomainList;
  bwrapPath?: string;
  socatPath?: string;
}

/** Names such as `example.com` or `*.example.com`, or addresses. A denied one wins. */
export interface DomainList {
  allowed: string[];
  denied: string[];
}
