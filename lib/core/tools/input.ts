import { isFields, lookUp, quote } from "../data.ts";
import { say } from "../text/wording.ts";
import type { Parameter } from "./specs.ts";
import type { Tool } from "./table.ts";

/** What is wrong with the input of a call to a built-in tool. A null stands for an absent parameter. */
export function inputProblems({ input_schema: schema, ignoredParameters }: Tool, input: unknown): string[] {
  if (!isFields(input)) return [say("inputNotObject")];
  const problems = schema.required.filter((name) => input[name] == null).map((name) => say("inputMissing", { name }));
  for (const [name, value] of Object.entries(input)) {
    const parameter = lookUp(schema.properties, name);
    if (value === null || ignoredParameters?.includes(name)) continue;
    if (!parameter) {
      if (value !== false) problems.push(say("inputUnknown", { name }));
    } else if (!fits(value, parameter)) {
      const { type = "", minimum } = parameter;
      const wanted = parameter.enum?.join(" | ") ?? (minimum === undefined ? type : `${type} >= ${minimum}`);
      problems.push(say("inputMismatch", { name, wanted, value: quote(value) }));
    } else if (parameter.format === "uri" && !isWebUrl(String(value))) {
      problems.push(say("inputMismatch", { name, wanted: say("webUrl"), value: quote(value) }));
    }
  }
  return problems;
}

function fits(value: unknown, { type, minimum = -Infinity, enum: choices }: Parameter): boolean {
  if (!type) return true;
  if (Array.isArray(value)) return type === "array" && value.every((item) => typeof item === "string");
  if (typeof value === "number") {
    return (type === "number" || (type === "integer" && value % 1 === 0)) && value >= minimum;
  }
  return type === typeof value && (choices?.some((choice) => choice === value) ?? true);
}

/** A user name would let `https://trusted.example@other.example` pass a guard that reads the URL as text. */
function isWebUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return ["http:", "https:"].includes(protocol) && !username && !password;
}
