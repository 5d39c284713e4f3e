import { basename, extname } from "node:path";
import { type DataFile, readDataFile, valueError } from "../../base/data-file.ts";
import { asArray, asObject, asString, isObject, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { type ListedTool, pairTools } from "../../diagnosis/signs/names.ts";
import { decodeChatRequest, readChatReply } from "../../wires/chat-completions/decode.ts";
import { decodeReply } from "../../wires/reply-parts.ts";
import type { OfferedTool, Reply, Round } from "../../wires/round.ts";
import { type Hop, hopOf } from "./hops.ts";

/** The Python lab's output fields, which `expected` may name. */
export const FIELDS = [
  "id",
  "verdict",
  "selected_tools",
  "fictional_tools",
  "advertised_tools",
  "mcp_listed_tools",
  "mcp_called",
  "finish_reason",
  "raw_schema_valid",
  "server_accepted",
  "outcome",
  "model",
  "reasoning",
  "stop",
] as const;
export type Field = typeof FIELDS[number];

/** A `prompt_experiment` fixture of the Python lab: one completion, and the MCP traffic around it. */
export interface Fixture {
  id: string;
  settings: { model: unknown; reasoning: unknown; stop: unknown };
  request: Round;
  reply: Reply;
  bodies: { request: JsonObject; completion: JsonObject; followUp?: JsonObject };
  /** Without those that are marked as not sent. */
  hops: Hop[];
  /** Every `tools/call`. */
  sent: Hop[];
  /** Undefined where the fixture has no listing. */
  listed?: ListedTool[];
  /** The server's name for each offered one. */
  names: Map<string, string>;
  expected: JsonObject;
}

export async function readFixture(path: string): Promise<Fixture> {
  const file = await readDataFile(path);
  const root = objectAt(file, [], "a fixture of the Python lab");
  if (root.openai === undefined) {
    throw file.error(
      [],
      'it has no "openai", so it is no fixture of the Python lab. Name traces and HAR files one by one.',
    );
  }
  const request = objectAt(file, ["openai", "request"], "a Chat Completions request");
  const completion = objectAt(file, ["openai", "completion"], "a chat completion");
  if (!completion.error) {
    objectAt(file, ["openai", "completion", "choices", 0, "message"], "the model's message");
  }
  const followUp = valueAt(root, ["openai", "followup"]) == null
    ? undefined
    : objectAt(file, ["openai", "followup", "request"], "a Chat Completions request");
  const { model = request.model, reasoning, stop = request.stop } = asObject(root.settings);
  const round = decodeChatRequest(request);
  const hops = hopsIn(file, root.mcp);
  const sent = hops.filter(({ method }) => method === "tools/call");
  const pages = hops.filter(({ method, result }) => method === "tools/list" && result);
  const listed = pages.length === 0 ? undefined : pages.flatMap(({ result }) => asArray(result!.tools))
    .filter((tool): tool is ListedTool => typeof asObject(tool).name === "string");
  return {
    id: asString(root.id) || (typeof root.id === "number" ? String(root.id) : basename(path, extname(path))),
    settings: { model: model ?? null, reasoning: reasoning ?? null, stop: stop ?? null },
    request: round,
    reply: decodeReply({ status: 200, body: JSON.stringify(completion) }, readChatReply)!,
    bodies: { request, completion, followUp },
    hops,
    sent,
    listed,
    names: serverNames(round.tools, listed ?? sent.map(({ name }) => ({ name }))),
    expected: root.expected == null ? {} : expectedIn(file),
  };
}

function serverNames(offered: OfferedTool[], known: ListedTool[]): Map<string, string> {
  const [onServer, toModel] = [known, offered].map((tools) => new Set(tools.map(({ name }) => name)));
  const wrapped = pairTools(
    offered.filter(({ name }) => !onServer!.has(name)),
    known.filter(({ name }) => !toModel!.has(name)),
  );
  return new Map(offered.map(({ name }) => [name, wrapped.get(name)?.name ?? name]));
}

function objectAt(file: DataFile, path: PropertyKey[], wanted: string): JsonObject {
  const value = valueAt(file.value, path);
  if (isObject(value)) return value;
  throw valueError(file, path, `expected ${wanted}, in { }`);
}

function hopsIn(file: DataFile, written: unknown): Hop[] {
  if (written != null && !Array.isArray(written)) {
    throw file.error(["mcp"], `mcp is ${quote(written)}: expected a list of hops, in [ ].`);
  }
  return asArray(written).flatMap((_, index) => {
    const given = objectAt(file, ["mcp", index], "a hop");
    const http = asObject(given.http ?? given);
    // Opening a stream and ending a session have no body.
    if (given.sent === false || http.sent === false || /^(GET|DELETE)$/.test(spelled(http.method))) return [];
    const hop = hopOf(given);
    if (hop) return [hop];
    throw file.error(["mcp", index], `mcp[${index}] has no "request" with a JSON-RPC "method".`);
  });
}

function expectedIn(file: DataFile): JsonObject {
  const expected = objectAt(file, ["expected"], "the fields to compare");
  const unknown = Object.keys(expected).find((key) => !FIELDS.includes(key as Field));
  if (unknown === undefined) return expected;
  const hint = didYouMean(unknown, FIELDS) || ` The fields are: ${FIELDS.join(", ")}.`;
  throw file.error(["expected", unknown], `${quote(unknown)} is not a field that can be expected.${hint}`);
}
