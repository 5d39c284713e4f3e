import assert from "node:assert/strict";
import stringWidth from "string-width";
import { trialsOf } from "../../tests/support/trials.ts";
import { summaryCsv } from "./csv.ts";
import { thresholdGate } from "./gates.ts";
import { summarize } from "./summarize.ts";
import { summaryText } from "./text.ts";

Deno.test("seven factors with long names fit 100 columns, and stay distinct", () => {
  const models = ["7b", "8b"].map((size) =>
    `some-organisation/a-long-name-${size}-instruct-with-a-long-ending`
  );
  const summary = summarize(models.flatMap((model) =>
    [0, 1].flatMap((i) =>
      trialsOf(
        {
          model,
          prompt: `${"日本語".repeat(30)}${i}\x1b[2J`,
          tools: [5, 250][i],
          distractors: ["random", "similar"][i],
          position: ["first", "middle"][i],
          validation: ["strict", "coerce"][i],
          search: i === 1,
        },
        "PPF PEF",
        { calls: [{ name: "x\n".repeat(200) }], input_tokens: 1_200_000 },
      )
    )
  ));
  summary.gates.push(thresholdGate(summary, 0.9));
  const text = summaryText(summary);
  assert.deepEqual(text.split("\n").filter((line) => stringWidth(line) > 100), []);
  assert.ok(text.includes(`model B = ${models[1]}`));
  assert.ok(!text.includes("\x1b"));
});

Deno.test("the CSV keeps text from being run as a formula or splitting a row", () => {
  const csv = summaryCsv(summarize(trialsOf({ a: "=1+1", b: 'x;@y,"z"', n: " -2", tools: 5 }, "P F")));
  assert.ok(csv.startsWith("a,b,factor_n,tools,n,passed,"));
  assert.ok(csv.includes(`\r\n'=1+1,"x;'@y,""z""",' -2,5,2,1,0,0,2,0.5,`));
  assert.ok(summaryCsv(summarize(trialsOf({ a: "横浜" }, "P"))).startsWith("\uFEFFa,"));
});
