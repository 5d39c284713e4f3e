import { specTypeSchemas, type StandardSchemaV1Sync } from "@modelcontextprotocol/client";
import {
  asArray,
  asObject,
  asString,
  formatPath,
  isObject,
  type JsonObject,
  valueAt,
} from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { isStateless } from "../../mcp/revisions.ts";
import { type DoctorFinding, found } from "./finding.ts";
import type { Heard, Meeting } from "./meeting.ts";

type Misfit = [path: PropertyKey[], problem: string];

/** What the official clients would refuse, in replies that the lab's own client lets through. */
export function checkReplies({ heard, connection, listing }: Meeting): DoctorFinding[] {
  if (!connection) return [];
  const stateless = isStateless(connection.revision);
  const opening = stateless ? "server/discover" : "initialize";
  const answered = heard.filter(({ method, reply }) =>
    reply?.result && [opening, "tools/list"].includes(method)
  );
  const inReplies = answered.flatMap((one) =>
    misfitsOfReply(one, stateless).map((misfit) => rejected(`${one.method} `, misfit))
  );
  const inTools = (listing?.items ?? []).flatMap((tool, index) =>
    misfitsOfTool(tool, stateless).map(([path, problem]) => ({
      ...rejected("", [["tools", index, ...path], problem]),
      tool: asString(asObject(tool).name),
    }))
  );
  return [...inReplies, ...inTools];
}

function rejected(lead: string, [path, problem]: Misfit): DoctorFinding {
  return found("reply_rejected", (lead + formatPath(path)).trim(), `The SDK rejects this: ${problem}.`);
}

function misfitsOfReply({ method, reply, http }: Heard, stateless: boolean): Misfit[] {
  const result = asObject(reply!.result);
  const [schema, value] = method === "tools/list"
    ? [specTypeSchemas.ListToolsResult, Array.isArray(result.tools) ? { ...result, tools: [] } : result]
    : [stateless ? specTypeSchemas.DiscoverResult : specTypeSchemas.InitializeResult, result];
  const misfits = [
    ...misfitsOf(specTypeSchemas.JSONRPCResultResponse, reply),
    ...misfitsOf(schema, value).map(([path, problem]): Misfit => [["result", ...path], problem]),
  ];
  if (stateless && method === "tools/list") {
    const missing = ["resultType", "ttlMs", "cacheScope"].filter((key) => result[key] === undefined);
    misfits.push(...missing.map((key): Misfit => [["result", key], "it is missing"]));
  }
  const type = http?.response?.headers?.["content-type"] ?? "";
  if (http && !/^(?:application\/json|text\/event-stream)\s*(?:;|$)/i.test(type)) {
    misfits.push([["Content-Type"], `${quote(type)} is not application/json or text/event-stream`]);
  }
  return misfits;
}

function misfitsOfTool(tool: unknown, stateless: boolean): Misfit[] {
  const misfits = misfitsOf(specTypeSchemas.Tool, tool);
  return stateless ? misfits : [...misfits, ...misfitsInOlderSdk(asObject(tool))];
}

/** Version 1 of the SDK, which most clients have, asks more of a schema than version 2 does. */
function* misfitsInOlderSdk(tool: JsonObject): Generator<Misfit> {
  const { type, required } = asObject(tool.outputSchema);
  if (isObject(tool.outputSchema) && type !== "object") {
    yield [["outputSchema", "type"], 'it must be "object"'];
  }
  if (required !== undefined && !(Array.isArray(required) && asArray(required).every(asString))) {
    yield [["outputSchema", "required"], "it must be a list of names"];
  }
  for (const key of ["inputSchema", "outputSchema"]) {
    for (const [name, property] of Object.entries(asObject(valueAt(tool, [key, "properties"])))) {
      if (typeof property !== "object" || !property) {
        yield [[key, "properties", name], `${quote(property)} is not an object`];
      }
    }
  }
}

function misfitsOf(schema: StandardSchemaV1Sync, value: unknown): Misfit[] {
  return (schema["~standard"].validate(value).issues ?? []).map(({ path = [], message }) => [
    path.map((part) => typeof part === "object" ? part.key : part),
    message.replace(/^Invalid input: /, ""),
  ]);
}
