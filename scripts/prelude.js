// Mends Deno 1.41, the runtime of the offline build, where it differs from Deno 2.
import { createRequire } from "node:module";
import process from "node:process";

process.getBuiltinModule = (name) => createRequire(Deno.execPath())(name);

// Deno 1.41 lets the garbage collector take a signal from `AbortSignal.any` that still has listeners, which then never
// fire. So each source keeps alive the signals that follow it.
const followers = new WeakMap();
const combine = AbortSignal.any;
AbortSignal.any = (sources) => {
  const combined = combine(sources);
  for (const source of sources) followers.set(source, (followers.get(source) ?? new Set()).add(combined));
  return combined;
};

// Deno 1.41 sorts all headers again at each step of an iteration. `forEach` sorts them once.
Headers.prototype.entries = Headers.prototype[Symbol.iterator] = function () {
  const pairs = [];
  this.forEach((value, name) => pairs.push([name, value]));
  return pairs.values();
};

// Deno 1.41 leaves a name that is not UTF-8 out of a folder's entries, where no guard would see it. Deno 2 lists it with
// U+FFFD for each bad byte, and so does this, through the C library.
const { readDirSync } = Deno;
const libc = Deno.dlopen("libc.so.6", {
  opendir: { parameters: ["buffer"], result: "pointer" },
  readdir64: { parameters: ["pointer"], result: "pointer" },
  closedir: { parameters: ["pointer"], result: "i32" },
}).symbols;
const DIRENT = { typeAt: 18, nameAt: 19, unknown: 0, directory: 4, file: 8, link: 10 };

Deno.readDirSync = (path) => {
  const folder = path.includes("\0") ? null : libc.opendir(new TextEncoder().encode(`${path}\0`));
  // The runtime's own function throws the proper error.
  if (!folder) return readDirSync(path);
  const found = [];
  for (let pointer; (pointer = libc.readdir64(folder));) {
    const entry = new Deno.UnsafePointerView(pointer);
    found.push({ name: entry.getCString(DIRENT.nameAt), type: entry.getUint8(DIRENT.typeAt) });
  }
  libc.closedir(folder);
  return found.filter(({ name }) => name !== "." && name !== "..").map(({ name, type }) => {
    const known = type === DIRENT.unknown ? askType(`${path}/${name}`) : type;
    return {
      name,
      isFile: known === DIRENT.file,
      isDirectory: known === DIRENT.directory,
      isSymlink: known === DIRENT.link,
    };
  });
};

/** For file systems that do not list types. What cannot be asked counts as a folder, in which anything may lie. */
function askType(path) {
  try {
    const { isFile, isDirectory, isSymlink } = Deno.lstatSync(path);
    return isFile ? DIRENT.file : isDirectory ? DIRENT.directory : isSymlink ? DIRENT.link : DIRENT.unknown;
  } catch {
    return DIRENT.directory;
  }
}
