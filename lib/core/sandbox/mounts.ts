// Turns the paths that the host resolved for a plan into bwrap's arguments.

import { dirname } from "node:path";
import { compareText } from "../data.ts";

/** bwrap reads its whole table of mounts again for each one that it adds, so the time grows with the square. */
export const MAX_MOUNTS = 1000;

/** Every path exists, and has no symbolic link in it. */
export interface Layout {
  workspace: string;
  writable: string[];
  /** These win over `writable` ones below them, except for the workspace: a worktree lies in `.claude`. */
  readOnly: string[];
  hidden: { path: string; isFolder: boolean }[];
  /** Readable although a folder above is hidden. */
  readable: string[];
  /** Folders that must keep their place, since something in them is looked for by its path after the command. */
  pinned: string[];
  /** The folder that takes the place of /tmp, and the entries of the real /tmp that stay in view. */
  tmp?: { folder: string; shown: string[] };
}

/**
 * `pin` stops a folder from being renamed. The kernel refuses to rename a mount point even when a later mount covers it,
 * and a covered one is no boundary that files could not be moved across. A `screen` is a hidden folder with mounts in it.
 */
export type Mount =
  | { kind: "pin" | "read" | "write" | "hideFile" | "hideFolder" | "screen" | "dev" | "proc"; path: string }
  | { kind: "tmp"; path: string; source: string };

type Access = "read" | "write" | "hidden";

/** The flags that give a command its own users, processes and network, and no privilege. */
export function isolationArgs(): string[] {
  const namespaces = ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc"];
  return [...namespaces, "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
}

/** The folders above a path, nearest first. */
export function foldersAbove(path: string): string[] {
  return path === "/" ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** Says what a command may do with a path. The nearest entry at or above it decides. */
export function accessIn({ workspace, ...layout }: Layout): (path: string) => Access {
  const readOnly = new Set(layout.readOnly);
  const hidden = new Set(layout.hidden.map(({ path }) => path));
  const readable = new Set(layout.readable);
  const writable = new Set(layout.writable);
  return (path) => {
    let [isHidden, isWritable, isLocked] = [false, false, false];
    for (const step of [path, ...foldersAbove(path)].reverse()) {
      if (step === workspace && writable.has(step)) isLocked = false;
      isLocked ||= readOnly.has(step);
      isWritable ||= writable.has(step);
      if (step === workspace || (writable.has(step) && !isLocked)) isHidden = false;
      isHidden = (isHidden || hidden.has(step)) && !readable.has(step);
    }
    return isHidden ? "hidden" : isWritable && !isLocked ? "write" : "read";
  };
}

/** In the order in which they must be made. A path gets a mount only if it differs from the folder above it. */
export function planMounts(layout: Layout): Mount[] {
  const { tmp } = layout;
  const findAccess = accessIn(layout);
  const files = new Set(layout.hidden.filter(({ isFolder }) => !isFolder).map(({ path }) => path));
  const shown = new Set(tmp?.shown);
  const isInView = (path: string): boolean =>
    !tmp || !/^\/tmp(\/|$)/.test(path) || shown.has(path.split("/", 3).join("/"));
  const named = [layout.workspace, ...layout.writable, ...layout.readOnly, ...layout.readable, ...shown];
  const paths = [...new Set([...named, ...layout.hidden.map(({ path }) => path)])]
    .filter((path) => path !== "/" && isInView(path))
    .filter((path) => shown.has(path) || findAccess(path) !== findAccess(dirname(path)))
    .sort((a, b) => a.length - b.length || compareText(a, b));
  const holdsMounts = new Set(["/", ...paths.flatMap(foldersAbove)]);
  const mountAt = (path: string): Mount => {
    const access = findAccess(path);
    if (access !== "hidden") return { kind: access, path };
    return { kind: files.has(path) ? "hideFile" : holdsMounts.has(path) ? "screen" : "hideFolder", path };
  };
  const mounted = new Set(paths);
  const pins = [...new Set([...holdsMounts, ...layout.pinned.flatMap((path) => [path, ...foldersAbove(path)])])]
    .filter((path) => path !== "/" && !mounted.has(path) && findAccess(dirname(path)) === "write")
    .sort((a, b) => b.length - a.length || compareText(a, b));
  return [
    mountAt("/"),
    ...pins.map((path): Mount => ({ kind: "pin", path })),
    // Where all is writable, no other mount would cover these pins.
    ...pins.filter((path) => dirname(path) === "/").map(mountAt),
    { kind: "dev", path: "/dev" },
    { kind: "proc", path: "/proc" },
    ...tmp ? [{ kind: "tmp", path: "/tmp", source: tmp.folder } as const] : [],
    ...paths.map(mountAt),
  ];
}

/** A `bridged` command keeps the network that it starts in, which holds only the way to the proxy. */
export function bwrapArgs(mounts: readonly Mount[], { bridged }: { bridged: boolean }): string[] {
  const isolation = isolationArgs().filter((flag) => !bridged || flag !== "--unshare-net");
  const sealed = mounts.filter(({ kind }) => kind === "screen" || kind === "hideFolder");
  return [...isolation, ...mounts.flatMap(renderMount), ...sealed.flatMap(({ path }) => ["--remount-ro", path])];
}

function renderMount(mount: Mount): string[] {
  const { path } = mount;
  switch (mount.kind) {
    // With `-try`, a file that another command has just deleted is no failure.
    case "pin":
    case "read":
      return ["--ro-bind-try", path, path];
    case "write":
      return ["--bind", path, path];
    // Devices do not open on such a mount, so a reader gets "Permission denied" and not an empty file.
    // If the file is tracked, `git status` lists it as changed and `git commit -a` fails, so files must be added by name.
    case "hideFile":
      return ["--ro-bind", "/dev/null", path];
    // In a folder that could be listed, git would take the tracked files for deleted.
    case "hideFolder":
      return ["--perms", "0000", "--tmpfs", path];
    case "screen":
      return ["--tmpfs", path];
    case "dev":
      return ["--dev", path];
    // Root needs no capability to write the kernel's settings.
    case "proc":
      return ["--proc", path, "--ro-bind", "/proc/sys", "/proc/sys"];
    case "tmp":
      return ["--bind", mount.source, path];
  }
}
