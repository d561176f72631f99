// This folder decides whether a shell command runs in the OS sandbox, and what it may reach there. host/sandbox/ carries
// the plan out.

import type { PathPattern } from "../permissions/paths.ts";
import type { DomainList } from "../permissions/sandbox_policy.ts";

/** What one sandboxed command may reach. Paths are absolute. All that is not named can be read and not written. */
export interface SandboxPlan {
  /** Folders and files that it may write, besides a private temporary folder. */
  writable: string[];
  /** Paths within those that stay read-only. One that the command makes is moved aside when the command ends. */
  neverWritable: string[];
  /** Files that match when the command begins are read-only. */
  denyWrite: PathPattern[];
  /** Paths that cannot be read. */
  hidden: string[];
  /** Files that match when the command begins cannot be read. */
  denyRead: PathPattern[];
  /** Paths below `hidden` ones that can be read after all. */
  allowRead: string[];
  /** With none, there is no network. */
  network?: DomainList;
  /** Variables that it does not get. */
  hiddenVariables?: string[];
  /** Folders that were added to the workspace, writable or not. A deny pattern for any folder is looked for there too. */
  addedDirs?: string[];
  /** A program with no path here is looked for on the PATH. */
  bwrapPath?: string;
  socatPath?: string;
}

/** What the sandbox is known to have refused a command. */
export interface SandboxRefusals {
  hosts: string[];
  moved?: Move[];
}

/** A never-writable path that appeared while a command ran, and where it is now. */
export interface Move {
  path: string;
  to: string;
}
