import { fileAt, screenshotAt } from "../bench/long-session/content.ts";
import type { Checks } from "./checks.ts";
import { inTime, serves, startFront } from "./peers.ts";
import type { Options } from "./processes.ts";

const SIZE = 60e6;
const TIMES = 2;
const ASK = { role: "user", content: "Find municipalities named Yokohama" };
const TOOLS = [{
  type: "function",
  function: {
    name: "find_municipalities",
    parameters: { type: "object", properties: { query: { type: "string" } } },
  },
}];

/** The history of a request of about 60 MB, by what fills it. */
export const HISTORIES: Record<string, (seed: string) => unknown[]> = {
  "screenshots": (seed) =>
    Array.from({ length: 12 }, (_, n) => ({
      role: "user",
      content: [{
        type: "image_url",
        image_url: { url: `data:image/png;base64,${screenshotAt(seed + n, SIZE / 12)}` },
      }],
    })),
  // One character past Latin-1 doubles the size of a string in memory.
  "source files, with a line of Japanese": (seed) => {
    const file = fileAt(seed, SIZE / 2200);
    return Array.from(
      { length: 2000 },
      (_, n) => ({ role: n % 2 ? "assistant" : "user", content: `横浜 ${n} ${file}` }),
    );
  },
  "source files, with a secret in one": (seed) => {
    const file = fileAt(seed, SIZE / 2200);
    return Array.from({ length: 2000 }, (_, n) => ({
      role: n % 2 ? "assistant" : "user",
      content: `${n === 7 ? "横浜 DB_PASSWORD=k3J9x2Lq8Zr4" : n} ${file}`,
    }));
  },
  "one message": (
    seed,
  ) => [{ role: "user", content: fileAt(seed, SIZE / 1100).repeat(1000) }, {
    role: "assistant",
    content: "Yes.",
  }],
};

/** Requests just inside the limit are answered and logged, one after another. */
export async function largeRequests(checks: Checks, cap: Options): Promise<void> {
  for (const [name, historyOf] of Object.entries(HISTORIES)) {
    for (const flags of [[], ["--log", "large.jsonl", "--compact"]]) {
      await using lab = await startFront("lab", flags, [], cap);
      const trial = `lab: ${TIMES} model requests of 60 MB of ${name}${
        flags.length > 0 ? ", with a compact log" : ""
      }`;
      await checks.expect(trial, new RegExp(`^(200 ){${TIMES}}serves`), async () => {
        let result = "";
        for (let n = 0; n < TIMES; n++) {
          const body = JSON.stringify({
            model: "lab-model",
            stream: true,
            tools: TOOLS,
            messages: [...historyOf(`${n}`), ASK],
          });
          const init = { method: "POST", headers: { "content-type": "application/json" }, body };
          const response = await inTime(fetch(`${lab.url}/v1/chat/completions`, init));
          await response.text();
          result += `${response.status} `;
        }
        return result + (await serves(lab) ? "serves" : "serves no more");
      });
    }
  }
}
