import { dirname, join } from "node:path";

/** Linux's limit on the symbolic links in one path. */
const MAX_LINKS = 40;

/** Where a path leads. A mount cannot cover a symbolic link or what is missing, so those are named too. */
export interface Trace {
  /** Each symbolic link on the way, with its target. */
  links: { path: string; target: string }[];
  /** The path without links. If a folder on the way cannot be entered, that folder. */
  real: string;
  /** Of a missing path, the nearest folder that exists. */
  missingBelow?: string;
  /** Nothing if the path is missing, or its links go round in a circle. */
  kind?: "file" | "folder";
}

export function trace(path: string): Trace {
  const links: Trace["links"] = [];
  const rest = path.split("/");
  let [real, isFolder] = ["/", true];
  for (let segment; (segment = rest.shift()) !== undefined;) {
    const next = join(real, segment);
    try {
      const info = Deno.lstatSync(next);
      if (!info.isSymlink) {
        [real, isFolder] = [next, info.isDirectory];
        continue;
      }
      const target = Deno.readLinkSync(next);
      if (links.push({ path: next, target }) > MAX_LINKS) return { links, real: next };
      rest.unshift(...target.split("/"));
      if (target.startsWith("/")) real = "/";
    } catch (error) {
      // A command could open such a folder again with chmod.
      if (error instanceof Deno.errors.PermissionDenied) break;
      return { links, real: join(next, ...rest), missingBelow: isFolder ? real : dirname(real) };
    }
  }
  return { links, real, kind: isFolder ? "folder" : "file" };
}
