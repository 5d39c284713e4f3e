import { fileURLToPath } from "node:url";

export interface Case {
  name: string;
  prompt: string;
  /** Flags of `chat`. */
  flags?: string[];
  /** For `why --expect-tool`, where the model may answer without the call that the prompt needs. */
  expectTool?: string;
  /** A wire that `chat` does not speak. The provider's own SDK runs the turn. */
  wire?: "messages" | "responses";
  stream?: boolean;
}

export interface Setup {
  name: string;
  /** Flags of `llama-server`. */
  flags: string[];
  cases: Case[];
}

const TEMPLATE = ["--jinja", "--chat-template-file", fileURLToPath(new URL("tools.jinja", import.meta.url))];
const FIND = "Find municipalities named Yokohama";
const STATIONS = "Find stations in municipality 14109";

const streamed: Case = { name: "find", prompt: FIND };
const plain: Case = { name: "find-plain", prompt: FIND, flags: ["--no-stream"] };
const required: Case = { name: "required", prompt: STATIONS, flags: ["--tool-choice", "required"] };

export const SETUPS: Setup[] = [
  {
    name: "tools",
    flags: TEMPLATE,
    cases: [
      streamed,
      plain,
      required,
      { name: "stations", prompt: STATIONS },
      {
        name: "prices",
        prompt: "What were the transaction prices in municipality 12207 in 2022?",
        expectTool: "find_transaction_prices",
      },
      {
        name: "two-tools",
        prompt: "Call find_stations and find_transaction_prices for 14109 in 2023",
        expectTool: "find_transaction_prices",
      },
      { name: "one-word", prompt: "Yokohama" },
      { name: "japanese", prompt: "横浜の市区町村を検索して" },
      { name: "hello", prompt: "Hello" },
      { name: "no-fitting-tool", prompt: "What is the weather in Oslo?" },
      {
        name: "asks-nicely",
        prompt: "Could you please look up which stations Matsudo has?",
        expectTool: "find_municipalities",
      },
      { name: "required-hello", prompt: "Hello", flags: ["--tool-choice", "required"] },
      { name: "named", prompt: FIND, flags: ["--tool-choice", "find_stations"] },
      { name: "none", prompt: FIND, flags: ["--tool-choice", "none"] },
      { name: "messages", prompt: FIND, wire: "messages", stream: true },
      { name: "messages-plain", prompt: STATIONS, wire: "messages" },
      { name: "responses", prompt: FIND, wire: "responses", stream: true },
      { name: "responses-plain", prompt: STATIONS, wire: "responses" },
    ],
  },
  {
    name: "own-template",
    flags: ["--jinja"],
    cases: [streamed, plain, required, { name: "messages", prompt: FIND, wire: "messages", stream: true }],
  },
  {
    name: "no-jinja",
    flags: ["--no-jinja"],
    cases: [streamed, { name: "messages", prompt: FIND, wire: "messages" }],
  },
  {
    name: "tiny-context",
    flags: [...TEMPLATE, "--ctx-size", "256"],
    cases: [streamed, { name: "responses", prompt: FIND, wire: "responses", stream: true }],
  },
  { name: "few-tokens", flags: [...TEMPLATE, "--predict", "28"], cases: [streamed, plain] },
];
