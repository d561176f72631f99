/**
 * Keeps account of the errors that a script loses, so that it cannot succeed by accident. It uses only built-ins that
 * it took before the script started.
 * This runs inside QuickJS, from its own text, so it can use nothing else of this module.
 */
export function watchErrors(callHost) {
  const { apply, construct } = Reflect;
  const { isError } = Error;
  const { stringify } = JSON;
  const toText = String;
  const makeWeakMap = () => {
    const map = new WeakMap();
    return { get: map.get.bind(map), set: map.set.bind(map) };
  };

  /** "script" for an error that the script made, and "agent" for an agent's failure. The engine's own have none. */
  const origins = makeWeakMap();
  for (const name of ["", "Type", "Range", "Syntax", "Reference", "Eval", "URI", "Aggregate"]) {
    const Native = globalThis[`${name}Error`];
    const make = (values, target) => {
      const error = construct(Native, values, target);
      origins.set(error, "script");
      return error;
    };
    globalThis[`${name}Error`] = Native.prototype.constructor = new Proxy(Native, {
      __proto__: null,
      apply: (_, __, values) => make(values, Native),
      construct: (_, values, target) => make(values, target),
    });
  }

  /** Its text and its stack trace. */
  function describe(error) {
    try {
      if (isError(error)) return { text: toText(error), trace: toText(error.stack) };
      return { text: `the script threw ${stringify(error) ?? toText(error)}`, trace: "" };
    } catch {
      return { text: "the script threw a value that cannot be shown", trace: "" };
    }
  }

  let lastId = 0;
  function noteLost(error, how) {
    // The host keeps account of agents, since a failure may be excused.
    if (origins.get(error) === "agent") return undefined;
    const { text, trace } = describe(error);
    callHost("noteLost", ++lastId, `${text} (${how})`, trace);
    return lastId;
  }

  // `await` calls `then` on a promise of a subclass, so `then` sees every way to handle one.
  const states = makeWeakMap();
  const NativePromise = Promise;
  const { then } = NativePromise.prototype;
  let isWatching = false;
  /**
   * Calls that have not ended and that nothing awaits: of the script's async functions, and of globals that run them.
   * `values` are those of either kind that have ended with a value.
   */
  const abandoned = { __proto__: null, functions: 0, globals: 0, values: 0 };
  function release(state) {
    if (state.abandonedAs) abandoned[state.abandonedAs]--;
    state.abandonedAs = undefined;
  }
  class WatchedPromise extends NativePromise {
    constructor(executor) {
      super(executor);
      if (isWatching) return;
      const state = { isHandled: false, isSettled: false, lostId: undefined, abandonedAs: undefined };
      states.set(this, state);
      isWatching = true;
      const settle = (value) => {
        const isDropped = state.abandonedAs && value !== undefined;
        state.isSettled = true;
        release(state);
        if (isDropped) abandoned[state.abandonedAs = "values"]++;
      };
      try {
        apply(then, this, [settle, (error) => {
          settle();
          if (!state.isHandled) state.lostId = noteLost(error, "nothing awaited or caught this");
        }]);
      } finally {
        isWatching = false;
      }
    }

    then(onValue, onError) {
      const state = states.get(this);
      if (state?.lostId && !state.isHandled) callHost("noteFound", state.lostId);
      if (state) {
        state.isHandled = true;
        release(state);
      }
      return apply(then, this, [onValue, onError]);
    }
  }
  globalThis.Promise = Object.defineProperty(WatchedPromise, "name", { value: "Promise" });
  for (const kind of [NativePromise, WatchedPromise]) {
    Object.freeze(kind);
    Object.freeze(kind.prototype);
  }

  /** The same promise, but noted as lost if it is rejected and nothing handles it. */
  const watch = (promise) => new WatchedPromise((resolve, reject) => apply(then, promise, [resolve, reject]));

  return {
    describe,
    setOrigin: origins.set,
    getOrigin: origins.get,
    watch,
    /** As `watch`, for a call that runs the script's code. It counts as abandoned until it ends or is awaited. */
    watchCode(promise, kind = "functions") {
      const watched = watch(promise);
      states.get(watched).abandonedAs = kind;
      abandoned[kind]++;
      return watched;
    },
    abandoned,
    /** Whether the outcome of a watched promise has reached the script. */
    isTaken: (promise) => states.get(promise).isHandled && states.get(promise).isSettled,
    /** A script may drop an item by a throw of its own. Only the script can throw what is not an error. */
    noteSwallowed(error, name) {
      if (isError(error) && origins.get(error) !== "script") noteLost(error, `${name}() turned this into null`);
    },
  };
}
