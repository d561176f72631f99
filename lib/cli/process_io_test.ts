import assert from "node:assert/strict";
import { BYPASS } from "../testing/host_probes.ts";
import { call, Workbench } from "../testing/workbench.ts";

for (const format of ["stream-json", "json", "text"]) {
  Deno.test(
    `process: a run stops when the reader of its ${format} has left`,
    { ignore: Deno.build.os !== "linux" },
    () => {
      using bench = new Workbench();
      const script = bench.script({
        main: [call("Bash", { command: "touch started; sleep 30; touch ended" }), "Done."],
      });
      const args = ["-p", "Hi.", BYPASS, ...script, "--output-format", format, "--record", "../run.jsonl"];
      const words = [...bench.argv, ...args].map((word) => `'${word}'`).join(" ");
      bench.sh(`(${words} </dev/null || echo $? > code) | until test -e started -o -e code; do sleep 0.05; done`);
      assert.deepEqual([bench.read("code"), bench.has("ended")], ["141\n", false]);
      const { type, result } = JSON.parse(bench.read("../run.jsonl").trim().split("\n").at(-1));
      assert.deepEqual([type, result.terminal_reason], ["end", "signal"]);
    },
  );
}
