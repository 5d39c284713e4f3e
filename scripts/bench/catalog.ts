import { stringify } from "yaml";
import { createHandler, type LabHandler } from "../../mod.ts";
import { interleaved, median, mib, type Section } from "./report.ts";

const SIZES = [5, 1000, 10_000];
const CALLS = 2000;

/** Loading and calling mock files of growing size, in one process and without a socket. */
export async function catalog(scratch: string): Promise<Section> {
  const json = SIZES.map((size) => write(`${scratch}/${size}.json`, JSON.stringify(mockOf(size), null, 2)));
  const yaml = SIZES.map((size) => write(`${scratch}/${size}.yaml`, stringify(mockOf(size))));
  const [jsonMs, yamlMs] = [await interleaved(json, 5, loadMs), await interleaved(yaml, 3, loadMs)]
    .map((samples) => samples.map(median)) as [number[], number[]];
  const labs = await Promise.all(json.map((file) => createHandler({ files: [file] })));
  const callUs = (await interleaved([...labs.entries()], 7, ([i, lab]) => callMicroseconds(lab, SIZES[i]!)))
    .map(median);
  await Promise.all(labs.map((lab) => lab.close()));
  return {
    table: SIZES.map((size, i) => ({
      "tools": size,
      "JSON MiB": mib(Deno.statSync(json[i]!).size),
      "JSON load ms": Math.round(jsonMs[i]!),
      "YAML load ms": Math.round(yamlMs[i]!),
      "call µs": Math.round(callUs[i]!),
      "call, of 5 tools": (callUs[i]! / callUs[0]!).toFixed(2),
    })),
    targets: [
      [
        "10 times the tools load in under 15 times as long",
        [jsonMs, yamlMs].every((ms) => ms[2]! < 15 * ms[1]!),
      ],
      ["a call among 10,000 tools costs under 1.25 times one among 5", callUs[2]! < 1.25 * callUs[0]!],
    ],
  };
}

function mockOf(size: number): object {
  const tools = Array.from({ length: size }, (_, i) => ({
    name: `tool_${i}`,
    description: `Looks up record ${i}.`,
    inputSchema: {
      type: "object",
      properties: { id: { type: "integer" }, note: { type: "string" } },
      required: ["id"],
    },
    outputSchema: { type: "object", properties: { found: { type: "integer" } } },
    outputExample: { found: i },
  }));
  return { tools };
}

function write(path: string, text: string): string {
  Deno.writeTextFileSync(path, text);
  return path;
}

async function loadMs(file: string): Promise<number> {
  const start = performance.now();
  await using _lab = await createHandler({ files: [file] });
  return performance.now() - start;
}

/** Calls the last five tools in turn, and checks each answer. */
async function callMicroseconds(lab: LabHandler, size: number): Promise<number> {
  const session = await handshake(lab);
  const start = performance.now();
  for (let call = 0; call < CALLS; call++) {
    const index = size - 1 - call % 5;
    const reply =
      await (await post(lab, "tools/call", { name: `tool_${index}`, arguments: { id: call } }, session))
        .json();
    if (reply.result?.structuredContent?.found !== index) {
      throw new Error(`Wrong answer: ${JSON.stringify(reply)}`);
    }
  }
  return (performance.now() - start) * 1000 / CALLS;
}

/** The headers of a new session. */
export async function handshake(lab: LabHandler): Promise<Record<string, string>> {
  const hello = await post(lab, "initialize", { protocolVersion: "2025-11-25", capabilities: {} });
  return { "mcp-session-id": hello.headers.get("mcp-session-id")! };
}

export async function post(lab: LabHandler, method: string, params: object, session = {}): Promise<Response> {
  const headers = {
    "host": "localhost",
    "content-type": "application/json",
    "accept": "application/json",
    ...session,
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return await lab(new Request("http://localhost/mcp", { method: "POST", headers, body }));
}
