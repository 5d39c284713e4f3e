import assert from "node:assert/strict";
import { ask, ROWS, say, TOOLS, YOKOHAMA } from "../../tests/support/model.ts";

Deno.test("prompt-based mode gets its JSON, and then an answer from the sources", () => {
  const system = say(
    "system",
    `Available Tools: ${JSON.stringify(TOOLS)}\n\nReturn {"tool_calls": []} if none fits.`,
  );
  const choose = (said) => JSON.parse(ask([system, say("user", said)], []).text);
  const expected = { tool_calls: [{ name: "find_municipalities", parameters: { query: "Yokohama" } }] };
  assert.deepEqual(choose(`Query: ${YOKOHAMA}`), expected);
  assert.deepEqual(choose(`History:\nUSER: """Stations for 13101"""\nQuery: ${YOKOHAMA}`), expected);
  assert.deepEqual(choose("Query: Hello"), { tool_calls: [] });

  const context =
    `### Task:\nCite a <source id="1"> tag.\n<context>\n<source id="1" name="lab_find">${ROWS}</source>\n</context>\n`;
  assert.match(ask(context + YOKOHAMA, []).text, /^lab_find returned.*14109/s);
  assert.match(ask([say("system", context), say("user", YOKOHAMA)], []).text, /14109/);
});

Deno.test("background jobs get what they ask for, and never a call", () => {
  const job = (format) =>
    `### Task:\nDo the job.\nJSON format: ${format}\n<chat_history>\nUSER: ${YOKOHAMA}\nASSISTANT: "tags"\n</chat_history>`;
  assert.deepEqual(JSON.parse(ask(job('{ "title": "x" }')).text), { title: YOKOHAMA });
  assert.deepEqual(JSON.parse(ask(job('{ "tags": [] }')).text), { tags: ["General"] });
  assert.equal(JSON.parse(ask(job('{ "follow_ups": [] }')).text).follow_ups.length, 3);
  assert.equal(
    ask(`Provide a short title for the conversation.\n\nUser: ${YOKOHAMA}\nAI: Done`, []).text,
    YOKOHAMA,
  );
});
