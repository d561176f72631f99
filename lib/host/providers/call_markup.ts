/** A server that fails to parse a model's tool call passes the markup on as text. Such a reply is no answer. */
import { asFields } from "../../core/data.ts";
import { isToolUse, joinTextBlocks } from "../../core/models/messages.ts";
import { CALL_AS_TEXT, type Provider } from "../../core/models/provider.ts";
import { valueInJson } from "../../core/schemas/repair.ts";
import { BUILT_IN_NAMES } from "../../core/tools/names.ts";
import { shortenToolName } from "./tool_names.ts";

/** As in `<tool_call>`, `<function=Read>`, `[TOOL_CALLS]`, `<|python_tag|>` and `<|channel|>`. */
const OPENING_TAG = /^[<[][^\s>\]]{0,20}(?:tool|function|invoke|python_tag|channel)/i;
const CLOSING_MARKS = [">", "}", "]"];
/** A word in any of the places where chat templates put the tool's name. */
const CALLED_NAME = /(?:"name" ?: ?"|name="|function=|functions\.|call:|[>\]]\s{0,4})(?=([\w-]{1,128}))/g;
const ARGUMENT_KEYS = ["arguments", "parameters", "input"];

const MARKUP_STOP = {
  stop_reason: CALL_AS_TEXT,
  stop_details: { explanation: "the model wrote a tool call as text, which the server did not parse" },
};

/** Marks such replies on every API, since servers such as llama.cpp speak several over one parser. */
export function withMarkupCheck(provider: Provider): Provider {
  return {
    async send(request, signal, watcher) {
      const outcome = await provider.send(request, signal, watcher);
      if (!("reply" in outcome)) return outcome;
      const { content, stop_reason } = outcome.reply;
      if ((stop_reason !== "end_turn" && stop_reason !== "tool_use") || content.some(isToolUse)) return outcome;
      // A model also calls tools that it was not given, and that is no answer either.
      const names = [...BUILT_IN_NAMES, ...request.tools.flatMap(({ name }) => [name, shortenToolName(name)])];
      return isCallMarkup(joinTextBlocks(content), names) ? { reply: { ...outcome.reply, ...MARKUP_STOP } } : outcome;
    },
  };
}

/** Whether all of `said` is the markup of a call to one of the tools in `names`. Prose that quotes a call is not. */
export function isCallMarkup(said: string, names: readonly string[]): boolean {
  const bare = removeFence(said.trim());
  if (OPENING_TAG.test(bare) && CLOSING_MARKS.includes(bare.slice(-1))) {
    return [...bare.matchAll(CALLED_NAME)].some(([, name = ""]) => names.includes(name));
  }
  return [valueInJson(bare)].flat().map(asFields).some((value) => {
    const call = asFields(value.function ?? value);
    return names.some((name) => name === call.name) && ARGUMENT_KEYS.some((key) => key in call);
  });
}

function removeFence(said: string): string {
  return said.startsWith("```") && said.endsWith("```") ? said.slice(said.indexOf("\n") + 1, -3).trim() : said;
}
