import assert from "node:assert/strict";
import { worstCase } from "./budget.ts";
import { PRICES } from "./prices.ts";
import { billFor } from "./unreported.ts";

const sent = { facts: PRICES["claude-sonnet-5-6"], promptTokens: 9000, maxTokens: 32_000, promptBytes: () => 9000 };
const content = [{ type: "text", text: "x".repeat(273) }];
const replyWith = (usage, stop_reason = "end_turn") => ({ reply: { model: "m", content, stop_reason, usage } });

Deno.test("each count that a response lacks is estimated, and the others are kept", () => {
  const rows = [
    [undefined, [3000, 100, true]],
    [{ input_tokens: 0, output_tokens: 0 }, [3000, 100, true]],
    [{ input_tokens: 7 }, [7, 100, true]],
    [{ output_tokens: 7 }, [3000, 7, true]],
    [{ input_tokens: 7, output_tokens: 8 }, [7, 8, undefined]],
  ];
  for (const [reported, wanted] of rows) {
    const { usage, isEstimate } = billFor(sent, replyWith(reported), 0);
    assert.deepEqual([usage.input_tokens, usage.output_tokens, isEstimate], wanted);
  }
  assert.equal(billFor(sent, replyWith({}, "max_tokens"), 0).usage.output_tokens, 32_000);
});

Deno.test("a request with no final usage may have cost what it could write in its time", () => {
  const ceiling = (outcome, ms) => billFor(sent, outcome, ms).ceiling;
  const failure = (fields) => ({ failure: { message: "", retryable: true, ...fields } });
  assert.equal(ceiling(failure({ usage: { input_tokens: 1000 } }), 10_000), 1000 * 2000 + 2000 * 10_000);
  for (const outcome of [{ cancelled: true }, failure({ abandoned: true }), failure({})]) {
    assert.equal(ceiling(outcome, 10_000), worstCase(sent, 2000));
    assert.equal(ceiling(outcome, 1e6), worstCase(sent, 32_000));
  }
  assert.equal(ceiling({ lost: true }, 0), worstCase(sent, 32_000));
  assert.equal(ceiling(failure({ status: 529 }), 10_000), undefined);
  assert.equal(ceiling(failure({}), 5), undefined);
});
