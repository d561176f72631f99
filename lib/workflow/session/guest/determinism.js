/**
 * Takes the clock, the time zone, randomness and code from text away from a script. Local time is UTC.
 * This runs inside QuickJS, from its own text, so it can use nothing else of this module.
 */
export function removeNondeterminism() {
  const { apply, construct, defineProperty, getPrototypeOf } = Reflect;
  const NativeError = Error;
  const refuse = (name, reason) =>
    function () {
      throw new NativeError(`${name} is not available in a workflow: ${reason}`);
    };
  const MUST_REPLAY = "a run must replay exactly, so pass such a value in args";

  Math.random = refuse("Math.random()", MUST_REPLAY);
  for (const name of ["WeakRef", "FinalizationRegistry"]) delete globalThis[name];

  const NO_CODE = "code cannot be made from text";
  globalThis.eval = refuse("eval", NO_CODE);
  for (const sample of [function () {}, function* () {}, async function () {}, async function* () {}]) {
    const value = refuse("Function", NO_CODE);
    value.prototype = getPrototypeOf(sample);
    defineProperty(value.prototype, "constructor", { value });
  }
  globalThis.Function = Function.prototype.constructor;

  const NativeDate = Date;
  const { parse, UTC, prototype } = NativeDate;
  const { getTime, toUTCString } = prototype;
  const { exec } = RegExp.prototype;
  function parseAsUtc(value) {
    const text = `${value}`;
    const iso = apply(exec, /^(?:[+-]\d\d)?\d{4}(?:-\d\d){0,2}(T[\d:.,]+)?(Z|[+-][\d:]+)?$/, [text]);
    // In the other formats, a zone that the text names replaces the one before it.
    return parse(!iso ? `UTC ${text}` : iso[2] ? text : `${text}${iso[1] ? "" : "T00:00"}Z`);
  }
  function toTime(value) {
    if (typeof value !== "object" || value === null) return typeof value === "string" ? parseAsUtc(value) : value;
    try {
      return apply(getTime, value, []);
    } catch {
      return parseAsUtc(value);
    }
  }
  NativeDate.now = refuse("Date.now()", MUST_REPLAY);
  NativeDate.parse = parseAsUtc;
  globalThis.Date = prototype.constructor = new Proxy(NativeDate, {
    __proto__: null,
    apply: refuse("Date()", MUST_REPLAY),
    construct(_, values, target) {
      if (!values.length) refuse("new Date()", MUST_REPLAY)();
      return construct(NativeDate, [values.length > 1 ? apply(UTC, undefined, values) : toTime(values[0])], target);
    },
  });
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (/^[gs]etUTC/.test(name)) prototype[name.replace("UTC", "")] = prototype[name];
  }
  delete prototype.getYear;
  delete prototype.setYear;
  prototype.getTimezoneOffset = () => 0;
  const formatWith = (format) =>
    function () {
      const [weekday, day, month, year, time] = apply(toUTCString, this, []).replace(",", "").split(" ");
      if (!time) return "Invalid Date";
      return format(`${weekday} ${month} ${day} ${year}`, `${time} GMT+0000 (Coordinated Universal Time)`);
    };
  prototype.toString = prototype.toLocaleString = formatWith((date, time) => `${date} ${time}`);
  prototype.toDateString = prototype.toLocaleDateString = formatWith((date) => date);
  prototype.toTimeString = prototype.toLocaleTimeString = formatWith((_, time) => time);
}
