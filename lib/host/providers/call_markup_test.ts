import assert from "node:assert/strict";
import { isCallMarkup } from "./call_markup.ts";

const CALL = '{"name": "Read", "arguments": {"file_path": "a"}}';

Deno.test("each template's markup is recognized, for an offered tool only", () => {
  for (
    const said of [
      `<tool_call>\n${CALL}\n</tool_call>\n`,
      `<tool_call>${CALL}`,
      CALL,
      `[${CALL}]`,
      "```json\n" + CALL + "\n```",
      '<|python_tag|>{"name": "Read", "parameters": {}}',
      "<tool_call>\n<function=Read>\n<parameter=file_path>a</parameter>\n</function>\n</tool_call>",
      "<tool_call>Read<arg_key>file_path</arg_key><arg_value>a</arg_value></tool_call>",
      '[TOOL_CALLS]Read[ARGS]{"file_path": "a"}',
      '<｜DSML｜function_calls><｜DSML｜invoke name="Read"></｜DSML｜invoke></｜DSML｜function_calls>',
      "<|tool_calls_section_begin|><|tool_call_begin|>functions.Read:0<|tool_call_argument_begin|>{}<|tool_call_end|>",
    ]
  ) assert.deepEqual([isCallMarkup(said, ["Read"]), isCallMarkup(said, ["Write"])], [true, false], said);
});

Deno.test("an answer that quotes a call, or is other JSON, is an answer", () => {
  for (
    const said of [
      "",
      "Read",
      `A call looks like <tool_call>${CALL}</tool_call>`,
      `<tool_call>${CALL}</tool_call> is what the parser misses.`,
      '{"name": "Read", "count": 3}',
      "<b>Read</b>",
    ]
  ) assert.equal(isCallMarkup(said, ["Read"]), false, said);
});
