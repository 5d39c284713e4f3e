import assert from "node:assert/strict";
import { jsonLines } from "./support/process.ts";
import { Scene, text } from "./support/scene.ts";
import { decoded, linksIn, longTurn, pagesOver, stored, verdictsIn } from "./support/trace-pages.ts";

const foldsIn = (page) =>
  [...page.matchAll(/class="hop fold" id="([\w-]+)" ?(open)?/g)].map(([, id, open]) =>
    open ? `${id} open` : id
  );

/** A turn that ends just now, and so is still open. `between` may change the history before each request. */
function reading(rounds, between = () => {}) {
  const scene = new Scene();
  scene.now = Date.now() - rounds * 22 - 100;
  const server = scene.server("http").open();
  for (let round = 1; round <= rounds; round++) {
    between(scene, round);
    scene.modelCalls(`{"code":"K${round}"}`, { id: `call_${round}` });
    server.call({ code: `K${round}` }, text(`Shelf ${round}`));
    if (round < rounds) {
      scene.messages.push({ role: "tool", tool_call_id: `call_${round}`, content: `Shelf ${round}` });
    }
  }
  scene.modelAnswers(`Shelf ${rounds}`);
  return scene.rows;
}

Deno.test("a fresh turn of more rows than the index keeps is one turn, also as it grows", async () => {
  // Eight of these requests fill the index's latest rows.
  const rows = reading(9, ({ messages }, round) => {
    if (round === 1) messages.unshift({ role: "system", content: "Be brief. ".repeat(210_000) });
  });
  const store = stored(rows.slice(0, -2));
  const get = pagesOver(store);
  const [path, ...others] = linksIn(await get("/traces"));
  assert.deepEqual([path, others], ["/traces/4", []]);
  stored(rows.slice(-2), store);
  const list = await get("/traces");
  assert.deepEqual([linksIn(list), verdictsIn(list)], [[path], ["PASS"]]);
  const download = jsonLines(await get(`${path}/trace.jsonl`));
  assert.deepEqual(
    download.map(({ request }) => request.body.length),
    rows.map(({ request }) => request.body.length),
  );
});

Deno.test("a turn that is slow to read is not called broken for the rows that come meanwhile", async () => {
  const clock = Date.now;
  const store = stored(reading(2).slice(0, -1));
  const slow = {
    dropped: (scope) => store.dropped(scope),
    async *read(scope, after) {
      yield* store.read(scope, after);
      Date.now = () => began + 3000;
    },
  };
  const began = clock();
  Date.now = () => began;
  try {
    assert.match(await pagesOver(slow)("/traces"), /in progress/i);
  } finally {
    Date.now = clock;
  }
});

Deno.test("sound rounds are folded, and the broken one is open", async () => {
  const get = pagesOver(stored(await longTurn({ rounds: 55, lost: 20 })));
  const page = await get("/traces/4");
  assert.deepEqual(foldsIn(page).filter((fold) => fold.endsWith("open")), ["round-20 open", "round-21 open"]);
  assert.deepEqual(foldsIn(page).filter((fold) => fold.startsWith("rounds")), [
    "rounds-1",
    "rounds-22",
    "rounds-51",
  ]);
  assert.equal(new Set(page.match(/id="round-\d+"/g)).size, 56);
  assert.match(page, /class="broken" d="M19.5 0V1000M20.5 0V1000"/);
  assert.match(page, /<mark>/);
});

Deno.test("a round shows what it added and removed, and its own page has its request whole", async () => {
  const rows = reading(14, ({ messages }, round) => {
    if (round === 5) {
      messages.at(-1).content += ` <b>${"long ".repeat(30_000)}NEEDLE ${"long ".repeat(30_000)}`;
    }
    if (round === 9) messages.splice(1, 8);
  });
  const get = pagesOver(stored(rows));
  const page = await get("/traces/4");
  assert.deepEqual(foldsIn(page), ["setup", "rounds-1", "round-15 open"]);
  assert.match(
    page,
    /grew most in <a href="\/traces\/4\/rounds\/5">[^]*shrank most in <a href="\/traces\/4\/rounds\/9">/,
  );
  assert.match(decoded(/<tr id="round-9">.*?<\/tr>/.exec(page)[0]), /8 removed.*Shelf 8.*{"code":"K9"}/);
  assert.match(page, /Shelf 4 &lt;b&gt;long/);
  assert.ok(page.length < 40_000, `${page.length}`);
  assert.match(await get("/traces/4/rounds/6"), /NEEDLE/);
  for (const number of ["0", "16", "1.5", "x"]) {
    assert.match(await get(`/traces/4/rounds/${number}`, 404), /no round/);
  }
});
