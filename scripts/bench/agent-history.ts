import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { seededRandom } from "../../base/random.ts";
import { PROMPT, systemPrompt, toolsOf } from "./long-session/content.ts";
import { PEERS } from "./servers.ts";

const FIRST_BYTES = 450_000;
const LAST_BYTES = 550_000;
const LINES_A_READ = 40;
/** Real code, at a pinned version. Much of it is about logins, so it is full of the names that redaction looks for. */
const SOURCES = `${PEERS}node_modules/@modelcontextprotocol/sdk/dist/esm/`;

/**
 * The requests of a coding agent while its history grows from 450 to 550 KB, by one call and its result each time.
 * The calls are those of `peers/model.mjs`. Sessions of different names share the system prompt and tools, and no message.
 */
export function agentRequests(session: string): Uint8Array<ArrayBuffer>[] {
  const random = seededRandom(session);
  const files = readdirSync(SOURCES, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".js")).sort()
    .map((path) => Deno.readTextFileSync(SOURCES + path).split("\n"))
    .filter((lines) => lines.length >= LINES_A_READ);
  const tools = toolsOf(40).map(({ inputSchema: parameters, ...tool }) => ({
    type: "function",
    function: { ...tool, parameters },
  }));
  const messages: object[] = [{ role: "system", content: systemPrompt() }, { role: "user", content: PROMPT }];
  const encode = (): Uint8Array<ArrayBuffer> =>
    new TextEncoder().encode(JSON.stringify({ model: "bench-model", user: session, messages, tools }));
  const requests: Uint8Array<ArrayBuffer>[] = [];
  for (let size = encode().length, round = 1; size < LAST_BYTES; round++) {
    if (size >= FIRST_BYTES) requests.push(encode());
    const id = `${session}_${messages.length}`;
    const path = `src/${id}.js`;
    const file = random.pick(files);
    const from = random.int(0, file.length - LINES_A_READ);
    const lines = file.slice(from, from + LINES_A_READ).map((text, i) => ({ line: from + i + 1, text }));
    const content = round % 4 === 0
      ? JSON.stringify({ path, matches: lines.slice(0, LINES_A_READ / 2) }, null, 2)
      : `${path}\n${lines.map(({ line, text }) => `${line}→${text}`).join("\n")}`;
    const call = { id, type: "function", function: { name: "read_file", arguments: `{"path":"${path}"}` } };
    for (
      const message of [
        { role: "assistant", content: null, tool_calls: [call] },
        { role: "tool", tool_call_id: id, content },
      ]
    ) {
      messages.push(message);
      size += Buffer.byteLength(JSON.stringify(message)) + 1;
    }
  }
  return requests;
}
