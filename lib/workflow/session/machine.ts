/** QuickJS in a WebAssembly instance of its own, with limits on its memory, stack and steps. */
import variant from "npm:@jitl/quickjs-singlefile-browser-release-sync@0.32.0";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
} from "npm:quickjs-emscripten-core@0.32.0";

/** @limit Workflows: It has {value} of memory. */
const MEMORY_MIB = 96;
const PAGES_PER_MIB = 16;
const STACK_BYTES = 128 * 1024;
/**
 * A step is a call or a jump. Other work counts as the steps that take about as long.
 *
 * @limit Workflows: It may take {value} steps.
 */
const MAX_STEPS = 30_000_000;
/** How often QuickJS asks whether to go on. */
const STEPS_PER_INTERRUPT = 10_000;
const STEPS_PER_JOB = 50;
const STEPS_PER_HOST_CALL = 1000;
const CHARACTERS_PER_STEP = 16;

/** The machine cannot go on. `trace` is the stack trace of the code inside, where that is known. */
export class Halt extends Error {
  constructor(message: string, readonly trace = "") {
    super(message);
  }
}

/** A function that the code inside may call. Arguments and results cross as JSON. */
export type HostFunction = (...values: unknown[]) => unknown;

/** Nothing is freed piece by piece: the whole instance is garbage once the machine is. */
export class Machine {
  private readonly context: QuickJSContext;
  private steps = 0;
  /** Kept out here, since code inside can catch whatever is thrown at it. */
  private failure?: { error: unknown };

  static async create(): Promise<Machine> {
    // QuickJS's own memory limit does not hold in this build. Pages cost nothing until they are used.
    const pages = MEMORY_MIB * PAGES_PER_MIB;
    const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
    return new Machine(quickJs, wasmMemory);
  }

  private constructor(quickJs: QuickJSWASMModule, memory: WebAssembly.Memory) {
    this.context = quickJs.newContext();
    this.context.runtime.setMaxStackSize(STACK_BYTES);
    memory.grow = () => {
      this.failure ??= { error: new Halt(`the script passed its memory limit of ${MEMORY_MIB} MiB`) };
      throw this.failure.error;
    };
    // An async function turns QuickJS's own interrupt into a rejection, and its caller goes on. An exception from here
    // unwinds all of WebAssembly, but the library's handler would catch it, so that handler is replaced.
    this.context.runtime.setInterruptHandler(() => false);
    quickJs["module"].callbacks.shouldInterrupt = () => {
      this.spendSteps(STEPS_PER_INTERRUPT);
      return 0;
    };
  }

  /** Throws if the machine has passed a limit. */
  spendSteps(count: number): void {
    this.steps += count;
    if (this.steps > MAX_STEPS) {
      this.failure ??= { error: new Halt("the script passed its step limit; look for a loop that never ends") };
    }
    if (this.failure) throw this.failure.error;
  }

  /** Sets a global to an object with these functions. */
  define(name: string, functions: Record<string, HostFunction>): void {
    const { context } = this;
    const object = context.newObject();
    for (const [key, perform] of Object.entries(functions)) {
      context.setProp(object, key, context.newFunction(key, (...handles) => this.callHost(perform, handles)));
    }
    context.setProp(context.global, name, object);
  }

  /** Evaluates code whose value is a function. Stack traces show `file`. */
  compile(code: string, file: string): QuickJSHandle {
    return this.enter(() => this.context.evalCode(code, file, { type: "global" }));
  }

  /** Calls a function of the machine. Each argument is a value of the machine, or text. */
  call(target: QuickJSHandle, ...values: (QuickJSHandle | string)[]): QuickJSHandle {
    const { context } = this;
    return this.enter(() => {
      const handles = values.map((value) => typeof value === "string" ? context.newString(value) : value.dup());
      const result = context.callFunction(target, context.undefined, handles);
      for (const handle of handles) handle.dispose();
      return result;
    });
  }

  /** Runs promise jobs until none is left. */
  runJobs(): void {
    const { runtime } = this.context;
    while (runtime.hasPendingJob()) {
      this.enter(() => runtime.executePendingJobs(1));
      this.spendSteps(STEPS_PER_JOB);
    }
  }

  private enter<T>(run: () => { value: T; error?: undefined } | { error: QuickJSHandle }): T {
    try {
      const result = run();
      this.spendSteps(0);
      if (!result.error) return result.value;
      const { name, message, stack } = this.context.dump(result.error);
      throw new Halt(`${name}: ${message}`, stack);
    } catch (error) {
      // Some recursion inside a built-in fills the host's stack before QuickJS's own.
      this.failure ??= { error: error instanceof RangeError ? new Halt("InternalError: stack overflow") : error };
      throw this.failure.error;
    }
  }

  private callHost(perform: HostFunction, handles: QuickJSHandle[]): QuickJSHandle | undefined {
    const { context } = this;
    try {
      const texts = handles.map((handle) =>
        context.typeof(handle) === "string" ? context.getString(handle) : undefined
      );
      this.spendSteps(STEPS_PER_HOST_CALL + texts.join("").length / CHARACTERS_PER_STEP);
      const result = perform(...texts.map((text) => text && JSON.parse(text)));
      return result === undefined ? undefined : context.newString(JSON.stringify(result));
    } catch (error) {
      this.failure ??= { error };
    }
  }
}
