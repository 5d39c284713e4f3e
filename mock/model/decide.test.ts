import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as z from "zod";
import { ask, ROWS, say, tool, TOOLS, YOKOHAMA } from "../../tests/support/model.ts";

const [text, number] = [{ type: "string" }, { type: "number" }];
const OTHERS = [
  tool("get_weather", "Get the current weather for a city.", {
    city: text,
    unit: { enum: ["celsius", "fahrenheit"] },
  }, ["city"]),
  tool("add", "Add two numbers.", { a: number, b: number }),
  tool("echo", "Repeat the input.", { message: text }),
  tool("sendEmail", "Send an email.", { to: text, subject: text, urgent: { type: "boolean" } }, [
    "to",
    "subject",
  ]),
  tool("web_search", "Search the web.", { query: text }),
  tool("book_flight", "Book a flight.", {
    origin: text,
    destination: text,
    date: { ...text, format: "date" },
  }),
  tool("close_issues", "Close issues.", {
    owner: text,
    repo: text,
    numbers: { type: "array", items: number },
  }),
  tool("fetch_section", "Fetch a section of an article.", {
    title: { ...text, description: "The title of the article." },
    heading: { ...text, description: "The heading of the section." },
  }, ["title"]),
  tool("kabuka", "株価を調べます。", { meigara: { ...text, description: "銘柄の名前" } }),
];

const callsOf = (...args) => ask(...args).calls.map((call) => [call.name, call.arguments]);

/** Plays the client until the model answers. */
function converse(prompt, run, { history = [], ...options } = {}) {
  const messages = [...history, say("user", prompt)];
  const rounds = [];
  while (rounds.length < 10) {
    const intent = ask(messages, TOOLS, {}, options);
    const calls = intent.calls.map((call, at) => ({
      id: `${messages.length}.${at}`,
      name: call.name,
      arguments: JSON.stringify(call.arguments),
    }));
    messages.push(say("assistant", intent.text, { calls }));
    if (calls.length === 0) return { rounds, answer: intent.text, messages };
    rounds.push(intent.calls.map((call) => `${call.name} ${Object.values(call.arguments)}`));
    calls.forEach(({ id }, at) => messages.push(say("tool", run(intent.calls[at]), { callId: id })));
  }
  assert.fail("The model loops.");
}

function server({ arguments: { query } }) {
  const code = { Yokohama: "14109", Matsudo: "12207" }[query];
  return JSON.stringify(query ? (code ? [{ code, name: query }] : []) : [{ name: "Central", line: "JR" }]);
}

Deno.test("a client's prefix or suffix changes neither the choice nor the arguments", () => {
  for (const form of ["*", "lab_*", "*_mcp_lab", "mcp__stations__*", "stations-*", "*_mcp_prices"]) {
    const tools = TOOLS.toReversed().map((offered) => ({
      ...offered,
      name: form.replace("*", offered.name),
    }));
    assert.deepEqual(callsOf(YOKOHAMA, tools), [[form.replace("*", "find_municipalities"), {
      query: "Yokohama",
    }]]);
  }
});

Deno.test("arguments come from the text, by the schema", () => {
  for (
    const [prompt, ...expected] of [
      ["What is the weather like today in Paris, France?", ["get_weather", { city: "Paris, France" }]],
      ["forecast for new york in fahrenheit", ["get_weather", { city: "new york", unit: "fahrenheit" }]],
      ["get_weather city=Oslo unit=celsius", ["get_weather", { city: "Oslo", unit: "celsius" }]],
      ["What is the sum of 1,200.5 and -4?", ["add", { a: 1200.5, b: -4 }]],
      ["Search municipalities matching 'Chiba'", ["find_municipalities", { query: "Chiba" }]],
      ["Municipalities located in chiba", ["find_municipalities", { query: "chiba" }]],
      ["Echo hello world", ["echo", { message: "hello world" }]],
      ['Echo "the weather and stations"', ["echo", { message: "the weather and stations" }]],
      ['Send an urgent email with subject "Hi" to a@example.com', ["sendEmail", {
        to: "a@example.com",
        subject: "Hi",
        urgent: true,
      }]],
      ["Search the web for best pizza in New York", ["web_search", { query: "best pizza in New York" }]],
      ["Book a flight to Rome from Oslo on 2025-03-01", ["book_flight", {
        origin: "Oslo",
        destination: "Rome",
        date: "2025-03-01",
      }]],
      ["Close issues 4, 5 and 6 in acme/app", ["close_issues", {
        owner: "acme",
        repo: "app",
        numbers: [4, 5, 6],
      }]],
      ["Get the History section of the article on Mount Fuji", ["fetch_section", {
        title: "Mount Fuji",
        heading: "History",
      }]],
      ["Prices in 2023 for 00123", ["find_transaction_prices", { municipality_code: "00123", year: 2023 }]],
      ["横浜の市区町村を検索して", ["find_municipalities", { query: "Yokohama" }]],
      ["トヨタの株価は？", ["kabuka", { meigara: "トヨタ" }]],
      ["Weather in Oslo and the sum of 1 and 2", ["get_weather", { city: "Oslo" }], ["add", { a: 1, b: 2 }]],
    ]
  ) assert.deepEqual(callsOf(prompt, [...TOOLS, ...OTHERS]), expected, prompt);
});

Deno.test("small talk and other subjects get no call", () => {
  for (
    const prompt of [
      "Hello, how are you?",
      "Thanks, Bob!",
      "Tell me a joke",
      "Ping",
      "What's your name?",
      "What is the capital of France?",
      "こんにちは",
      "",
    ]
  ) {
    const { calls, text } = ask(prompt, [...TOOLS, ...OTHERS]);
    assert.deepEqual(calls, [], prompt);
    assert.match(text, /^Tools were advertised.*tools=find_municipalities/);
  }
  assert.match(ask(YOKOHAMA, []).text, /^No MCP tools were attached/);
});

Deno.test("several requests make parallel calls, or one a round where that is forbidden", () => {
  const [first, second] = ["find_municipalities Yokohama", "find_municipalities Matsudo"];
  assert.deepEqual(converse(`${YOKOHAMA} and Matsudo`, server).rounds, [[first, second]]);
  assert.deepEqual(converse(`${YOKOHAMA} and Matsudo`, server, { parallel: false }).rounds, [[first], [
    second,
  ]]);
  assert.deepEqual(converse("stations and prices for 14109", server).rounds, [[
    "find_stations 14109",
    "find_transaction_prices 14109,2025",
  ]]);
});

Deno.test("a missing code is looked up first, and the chain stops where nothing is found", () => {
  assert.deepEqual(converse("Prices in Matsudo for 2022", server).rounds, [["find_municipalities Matsudo"], [
    "find_transaction_prices 12207,2022",
  ]]);
  const { rounds, answer } = converse("Find stations in Atlantis", server);
  assert.deepEqual(rounds, [["find_municipalities Atlantis"]]);
  assert.match(answer, /empty list/);
});

Deno.test("later turns call again, and use an earlier code only for the same place", () => {
  const { messages: history } = converse(YOKOHAMA, server);
  const next = (prompt) => converse(prompt, server, { history }).rounds.flat();
  assert.deepEqual(next(YOKOHAMA), ["find_municipalities Yokohama"]);
  assert.deepEqual(next("What about Matsudo?"), ["find_municipalities Matsudo"]);
  assert.deepEqual(next("Which stations are nearby?"), ["find_stations 14109"]);
  assert.deepEqual(next("Stations in Yokohama"), ["find_stations 14109"]);
  assert.deepEqual(next("Stations in Matsudo"), ["find_municipalities Matsudo", "find_stations 12207"]);
  assert.deepEqual(next("Thanks!"), []);
});

Deno.test("the answer holds what the result held, and says when that was an error or nothing", () => {
  for (
    const [result, expected] of [
      [ROWS, /14109.*Yokohama.*Kanagawa/],
      ["plain words", /returned: plain words/],
      ['{"results": []}', /found nothing/],
      ['{"error": "boom"}', /failed.*boom/],
      ["Error: timed out", /failed.*timed out/],
      ["", /no result/],
      ["(No response)", /no result/],
    ]
  ) {
    const { answer, rounds } = converse(YOKOHAMA, () => result);
    assert.match(answer, expected);
    assert.equal(answer.includes("Yokohama"), result === ROWS);
    assert.equal(rounds.length, 1);
  }
});

Deno.test("no prompt and no result makes it loop or throw", () => {
  const word = fc.oneof(
    fc.constantFrom(
      "stations",
      "prices",
      "municipalities",
      "and",
      "in",
      "Yokohama",
      "Matsudo,",
      "14109",
      "駅",
      '"',
      "code=",
    ),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  fc.assert(
    fc.property(
      fc.array(word, { maxLength: 10 }),
      fc.oneof(fc.json(), fc.constant(ROWS)),
      (words, result) => {
        const { rounds, answer } = converse(words.join(" "), () => result);
        assert.ok(rounds.length <= 2 && answer !== "");
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("required arguments are valid by the schema whatever the text says", () => {
  const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
  const { leaf } = fc.letrec((tie) => ({
    leaf: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        { ...text, minLength: 12, maxLength: 14 },
        { ...text, maxLength: 2 },
        { ...text, pattern: "^[A-Z]{2}-\\d+$" },
        ...["date", "date-time", "email", "uuid", "uri"].map((format) => ({ ...text, format })),
        { type: "integer", minimum: 10, multipleOf: 7 },
        { ...number, exclusiveMinimum: 0, exclusiveMaximum: 1 },
        { type: "integer", maximum: -3 },
        { type: "boolean" },
        { enum: [2, 3] },
        { const: "x" },
        { $ref: "#/$defs/point" },
      ),
      tie("leaf").map((items) => ({ type: "array", items, minItems: 2, maxItems: 3 })),
      tie("leaf").map((one) => ({ anyOf: [{ type: "null" }, one] })),
      fc.record({ id: tie("leaf"), year: tie("leaf") }).map(object),
    ),
  }));
  const prompt = fc.constantFrom(
    "Do it",
    'Do it for "Yokohama" with 3, 14 and 0.5 on 2024-05-06',
    "query=7 code=AB-12 a@example.com",
  );
  fc.assert(
    fc.property(fc.record({ query: leaf, code: leaf }), prompt, (properties, said) => {
      const parameters = { ...object(properties), $defs: { point: object({ x: number }) } };
      const { calls } = ask(said, [{ name: "act", parameters }], { toolChoice: "required" });
      assert.ok(calls.length > 0);
      for (const call of calls) z.fromJSONSchema(parameters).parse(call.arguments);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a schema that refers to itself or has a slow pattern still gets a call", () => {
  const slow = { ...text, pattern: "^(a+)+$" };
  const properties = {
    query: slow,
    next: { $ref: "#" },
    again: { $ref: "#" },
    loop: { $ref: "#/properties/loop" },
  };
  const [[, sent]] = callsOf(`Walk "${"a".repeat(80)}!"`, [tool("walk", "", properties)]);
  assert.match(sent.query, /^a+$/);
});
