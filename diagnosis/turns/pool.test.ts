import assert from "node:assert/strict";
import { Scene, text } from "../../tests/support/scene.ts";
import { Cutter } from "./cutter.ts";

Deno.test("large calls that no turn asked for are let go by their size, and small ones wait", () => {
  const scene = new Scene();
  scene.server("http").open().call({ code: "KX41" }, text("Oslo"));
  const call = scene.rows.at(-1);
  const released = (length) => {
    const cutter = new Cutter({ settledMs: 1e9, waitingMs: 1e9 });
    const row = { ...call, request: { ...call.request, body: call.request.body + " ".repeat(length) } };
    const turns = Array.from(
      { length: 20 },
      (_, n) => cutter.add({ row: { ...row, id: `${n}` }, source: "a", position: n + 1 }),
    );
    return turns.flat().length;
  };
  assert.deepEqual([released(0), released(4 * 2 ** 20)], [0, 9]);
});
