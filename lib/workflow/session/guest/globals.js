/**
 * Defines the globals of a workflow, and returns the function through which the host replies. The host's functions are
 * in the global `host`, which no script sees.
 * This runs inside QuickJS, from its own text, so it can use nothing else of this module.
 */
export function installGlobals(watchErrors) {
  const MAX_ITEMS = 4096;
  const { host, Error, TypeError, Promise, String, Number } = globalThis;
  const { apply, setPrototypeOf } = Reflect;
  const { parse, stringify } = JSON;
  const { isArray } = Array;
  const { isError } = Error;
  delete globalThis.host;

  function callHost(name, first, second, third) {
    const result = host[name](stringify(first), stringify(second), stringify(third));
    return result && parse(result);
  }
  const { describe, getOrigin, setOrigin, watch, watchCode, abandoned, isTaken, noteSwallowed } = watchErrors(callHost);

  /** What to do with the reply to each request that is under way. */
  const waiting = { __proto__: null };
  let lastId = 0;
  let hasReturned = false;
  function request(name, first, second) {
    const id = ++lastId;
    callHost(name, id, first, second);
    return new Promise((resolve) => waiting[id] = resolve);
  }

  async function agent(prompt, options) {
    if (typeof prompt !== "string" || !prompt.trim()) throw new TypeError("agent() needs a prompt, as a string");
    if (options != null && (typeof options !== "object" || isArray(options))) {
      throw new TypeError("the options of agent() must be an object");
    }
    // Made now, while the stack shows the call.
    const failure = new Error();
    // These are faults of the script, which neither `catch` nor `optional` excuses.
    failure.message = hasReturned
      ? "agent() was called after the script returned; await the call that leads here"
      : callHost("findLostRestriction", options) ?? "";
    if (failure.message) return fail(failure);
    const { value, error } = await request("startAgent", prompt, options);
    if (error === undefined) return value;
    failure.message = error;
    setOrigin(failure, "agent");
    throw failure;
  }

  /** The calls whose answers a verdict must wait for, each with an error that shows its place. */
  const questions = [];
  function watchAgent(prompt, options) {
    const answer = watch(agent(prompt, options));
    if (options?.schema && options.optional !== true) questions[questions.length] = { answer, place: new Error() };
    return answer;
  }

  /** An error, if the script has not taken all that it asked for. */
  function findUntakenAnswer() {
    const fault = questions.find(({ answer }) => !isTaken(answer))?.place;
    if (fault) fault.message = "the script approved without this agent's answer; await it";
    return fault ??
      (abandoned.values ? new Error("the script approved, but never awaited a call that gave a value") : undefined);
  }

  function checkList(name, list) {
    if (!isArray(list)) throw new TypeError(`${name}() needs a list`);
    if (list.length > MAX_ITEMS) throw new Error(`${name}() takes up to ${MAX_ITEMS} items, and got ${list.length}`);
  }

  function checkFunctions(list, message) {
    for (let i = 0; i < list.length; i++) if (typeof list[i] !== "function") throw new TypeError(message);
  }

  /** Starts `run` for every item at once, and gives the results in order, with null for each throw. */
  async function runAll(name, items, run) {
    const runOne = async (item, index) => {
      try {
        return await run(item, index);
      } catch (error) {
        noteSwallowed(error, name);
        return null;
      }
    };
    const { length } = items;
    const [started, results] = [{ __proto__: null }, []];
    for (let i = 0; i < length; i++) started[i] = runOne(items[i], i);
    for (let i = 0; i < length; i++) results[i] = await started[i];
    return results;
  }

  async function parallel(functions) {
    checkList("parallel", functions);
    checkFunctions(functions, "parallel() needs functions, such as () => agent(…), and not promises");
    return await runAll("parallel", functions, (run) => run());
  }

  async function pipeline(items, ...stages) {
    checkList("pipeline", items);
    checkFunctions(stages, "each stage of pipeline() must be a function");
    return await runAll("pipeline", items, async (item, index) => {
      let value = item;
      for (let i = 0; i < stages.length && value !== null; i++) {
        value = await apply(stages[i], undefined, [value, item, index]);
      }
      return value;
    });
  }

  async function workflow(reference, args) {
    const failure = new Error();
    const { code, value, error } = await request("startWorkflow", reference, args);
    failure.message = error;
    if (!code) throw failure;
    try {
      const result = await code(value, refuseWorkflow, watchCode);
      const [copy, fault] = [copyResult(result), findBadApprove(result)];
      if (fault) throw fault;
      return copy;
    } catch (thrown) {
      // What the other script threw is a failure here, and no decision of this one.
      if (getOrigin(thrown) === "script") setOrigin(thrown, undefined);
      failure.message = describe(thrown).text;
      throw isError(thrown) ? thrown : failure;
    }
  }

  function refuseWorkflow() {
    return watch(Promise.reject(new Error("a workflow that workflow() started cannot start another")));
  }

  function show(value) {
    if (typeof value !== "object" || isError(value)) return String(value);
    try {
      return stringify(value);
    } catch {
      return String(value);
    }
  }

  function log(...values) {
    callHost("log", values.map(show).join(" "));
  }

  function fail(error, prefix = "") {
    const { text, trace } = describe(error);
    callHost("fail", prefix + text, trace);
  }

  /** A script's value as JSON holds it. That would show a promise as `{}`, so one is refused. */
  function copyResult(result) {
    const text = stringify(result, (key, value) => {
      if (value instanceof Promise) throw new TypeError(`${stringify(key)} is a promise; await it`);
      return value;
    });
    return text && parse(text);
  }

  /** Takes the value itself, since its copy lacks an undefined `approve`, and the run would then pass. */
  function findBadApprove(result) {
    if (Object(result) !== result || !("approve" in result) || typeof result.approve === "boolean") return undefined;
    return new TypeError(`approve must be true or false, not ${stringify(result.approve)}`);
  }

  const timers = { __proto__: null };
  const watched = (run) => (...values) => watchCode(apply(run, undefined, values), "globals");
  Object.assign(globalThis, {
    agent: watchAgent,
    parallel: watched(parallel),
    pipeline: watched(pipeline),
    workflow: watched(workflow),
    phase: (title) => void callHost("phase", show(title)),
    log,
    console: { log, info: log, warn: log, error: log, debug: log },
    budget: Object.freeze({ total: null, spent: () => callHost("countOutputTokens"), remaining: () => Infinity }),
    setTimeout(callback, ms, ...values) {
      if (typeof callback !== "function") throw new TypeError("setTimeout() needs a function");
      const id = ++lastId;
      callHost("startTimer", id, Number(ms));
      timers[id] = true;
      // After the return, a timer is a leftover time limit, unless abandoned code may be waiting for it.
      waiting[id] = () =>
        (!hasReturned || abandoned.functions || abandoned.globals) && apply(callback, undefined, values);
      return id;
    },
    clearTimeout(id) {
      if (!timers[id]) return;
      delete waiting[id];
      callHost("cancelTimer", Number(id));
    },
  });

  // The host starts the first script as the reply to request 0.
  waiting[0] = async ({ code, value: args }) => {
    let result;
    try {
      result = await code(globalThis.args = args, globalThis.workflow, watchCode);
    } catch (error) {
      return fail(error);
    }
    try {
      if (typeof result === "function" || typeof result === "symbol") throw new TypeError(`it is a ${typeof result}`);
      const copy = copyResult(result);
      const fault = findBadApprove(result) ?? (copy?.approve && findUntakenAnswer());
      if (fault) return fail(fault);
      hasReturned = true;
      callHost("finish", copy);
    } catch (error) {
      fail(error, "the result cannot be turned into JSON: ");
    }
  };

  return (text, code) => {
    const reply = parse(text);
    setPrototypeOf(reply, null);
    if (reply.id === "abandoned") return callHost("noteAbandoned", abandoned.functions, abandoned.globals);
    reply.code = code;
    const receive = waiting[reply.id];
    delete waiting[reply.id];
    try {
      receive(reply);
    } catch (error) {
      fail(error);
    }
  };
}
