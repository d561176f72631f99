// Gives Deno 1.41, the runtime of the offline build, the Node globals that Deno 2 has.
import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import process from "node:process";
import { clearImmediate, setImmediate } from "node:timers";

Object.assign(globalThis, { Buffer, process, setImmediate, clearImmediate, global: globalThis });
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
