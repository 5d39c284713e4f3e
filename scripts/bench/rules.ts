import { createHandler, type LabHandler } from "../../mod.ts";
import { interleaved, median, type Section } from "./report.ts";

const SIZES = [5, 10_000];
const CALLS_A_ROUND = 2000;
const ROUNDS = 7;
const MAX_RATIO = 1.25;

/** What a call that a rule answers costs, with rules for few and for many other tools. There is no socket. */
export async function rules(): Promise<Section> {
  const labs = await Promise.all(SIZES.map((size) => createHandler({ mock: mockOf(size) })));
  const [few, many] = (await interleaved(labs, ROUNDS, microsecondsPerCall)).map(median) as [number, number];
  await Promise.all(labs.map((lab) => lab.close()));
  return {
    table: [few, many].map((cost, i) => ({ "tools with rules": SIZES[i]!, "µs a call": Math.round(cost) })),
    targets: [[`the ratio, ${(many / few).toFixed(2)}, is at most ${MAX_RATIO}`, many / few <= MAX_RATIO]],
  };
}

function mockOf(size: number): object {
  const names = Array.from({ length: size }, (_, i) => `tool_${size - i}`);
  return {
    tools: names.map((name) => ({ name, inputSchema: { type: "object" } })),
    rules: names.flatMap((tool) => [
      { tool, arguments: { id: 0 }, setState: "done", text: "Done." },
      { tool, state: "start", arguments: { title: { $regex: "^Crash" } }, text: "Found {{arguments.id}}." },
    ]),
  };
}

async function microsecondsPerCall(lab: LabHandler): Promise<number> {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name: "tool_1", arguments: { id: 7, title: "Crash" }, _meta };
  const init = {
    method: "POST",
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    headers: {
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": params.name,
    },
  };
  const started = performance.now();
  for (let i = 0; i < CALLS_A_ROUND; i++) {
    const reply = await (await lab(new Request("http://localhost/mcp", init))).text();
    if (!reply.includes("Found 7.")) throw new Error(`The rule did not answer: ${reply}`);
  }
  return (performance.now() - started) * 1000 / CALLS_A_ROUND;
}
