import assert from "node:assert/strict";
import { collectEvents } from "../../testing/collect_events.ts";
import { Workbench } from "../../testing/workbench.ts";
import { isCallMarkup } from "./call_markup.ts";

const CALL = '{"name": "Read", "arguments": {"file_path": "a"}}';

Deno.test("each template's markup is recognized, for a known tool only", () => {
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

Deno.test("a call that comes as text, even of a tool that was not given, is asked for again and then fails", async () => {
  using w = new Workbench();
  const text = '{"name": "Read", "arguments": {"file_path": "price.py"}}';
  const frames = [
    { type: "message_start", message: { id: "m", model: "small", content: [], usage: { input_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ].map((frame) => `event: ${frame.type}\ndata: ${JSON.stringify(frame)}\n\n`);
  let requests = 0;
  const fetch = () => {
    requests++;
    return Promise.resolve(new Response(frames.join("")));
  };
  const env = { ...w.env, ANTHROPIC_API_KEY: "dummy-key" };
  const result = (await collectEvents("The task.", { cwd: w.work, env, fetch, tools: ["Grep"] })).at(-1);
  assert.deepEqual([result.exit_code, requests], [3, 2]);
  assert.match(JSON.stringify(result), /wrote a tool call as text/);
});
