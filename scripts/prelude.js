// Gives Deno 1.41, the runtime of the offline build, the Node globals that Deno 2 has.
import { Buffer } from "node:buffer";
import process from "node:process";
import { clearImmediate, setImmediate } from "node:timers";

Object.assign(globalThis, { Buffer, process, setImmediate, clearImmediate, global: globalThis });
