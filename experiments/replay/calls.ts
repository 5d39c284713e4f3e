import { asArray, asObject, isObject, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { misfitsOf } from "../../diagnosis/checks/arguments.ts";
import { changeIn } from "../../diagnosis/signs/argument-changes.ts";
import { type ListedTool, pairTools } from "../../diagnosis/signs/names.ts";
import { parseCaptured } from "../../base/captured.ts";
import type { OfferedTool, ToolCall } from "../../wires/round.ts";
import { kindOf, parseSpelt } from "../bfcl/values.ts";
import type { Fixture } from "./fixture.ts";
import type { Hop } from "./hops.ts";

/** A call of the model's, and what the fixture shows of its way. */
export interface Followed {
  call: ToolCall;
  /** The server's name for the tool, where a client has wrapped it. */
  tool: string;
  offered?: OfferedTool;
  /** Undefined where they are not a JSON object. */
  args?: JsonObject;
  /** How the arguments break the offered schema. */
  misfit?: string;
  sent?: Hop;
}

export interface Traffic {
  calls: Followed[];
  /** Every `tools/call`. */
  sent: Hop[];
  /** Undefined where the fixture has no listing. */
  listed?: ListedTool[];
  /** The server's name for each offered one. */
  names: Map<string, string>;
}

export async function follow({ request, reply, hops }: Fixture): Promise<Traffic> {
  const sent = hops.filter(({ method }) => method === "tools/call");
  const pages = hops.filter(({ method, result }) => method === "tools/list" && result);
  const listed = pages.length === 0 ? undefined : pages.flatMap(({ result }) => asArray(result!.tools))
    .filter((tool): tool is ListedTool => typeof asObject(tool).name === "string");
  const names = serverNames(request.tools, listed ?? sent.map((hop) => ({ name: nameOf(hop) })));
  const calls = await Promise.all(reply.calls.map(async (call): Promise<Followed> => {
    const offered = request.tools.find(({ name }) => name === call.name);
    const parsed = parseCaptured(call.arguments.trim() || "{}");
    const args = isObject(parsed) ? parsed : undefined;
    const misfit = args && offered && await misfitIn(args, call.arguments, offered.parameters);
    return { call, tool: names.get(call.name) ?? call.name, offered, args, misfit };
  }));
  // Parallel calls reach the server in any order, so equal arguments pair up first.
  const left = new Set(sent);
  for (const exact of [true, false]) {
    for (const followed of calls.filter(({ sent }) => !sent)) {
      followed.sent = [...left].find((hop) =>
        nameOf(hop) === followed.tool && !(exact && argumentChange(followed, hop))
      );
      left.delete(followed.sent!);
    }
  }
  return { calls, sent, listed, names };
}

export function nameOf({ params }: Hop): string {
  return spelled(params.name);
}

/** A client may convert a spelling and fill in a default. It may not lose, change or make up a value. */
export function argumentChange({ args = {}, offered }: Followed, { params }: Hop): string | undefined {
  const sent = params.arguments ?? {};
  const added = Object.entries(asObject(sent)).find(([key, value]) =>
    value !== null && (valueAt(args, [key]) ?? null) === null &&
    JSON.stringify(value) !== JSON.stringify(valueAt(offered?.parameters, ["properties", key, "default"]))
  );
  return changeIn(args, sent) ??
    (added && `${quote(added[0])} was missing, and went out as ${quote(added[1])}`);
}

function serverNames(offered: OfferedTool[], known: ListedTool[]): Map<string, string> {
  const [onServer, toModel] = [known, offered].map((tools) => new Set(tools.map(({ name }) => name)));
  const wrapped = pairTools(
    offered.filter(({ name }) => !onServer!.has(name)),
    known.filter(({ name }) => !toModel!.has(name)),
  );
  return new Map(offered.map(({ name }) => [name, wrapped.get(name)?.name ?? name]));
}

async function misfitIn(args: JsonObject, text: string, schema?: JsonObject): Promise<string | undefined> {
  const [misfit] = await misfitsOf(schema, args);
  // JSON Schema takes 2024.0 for an integer. The Python lab does not, and its fixtures may expect that.
  const float = Object.entries(asObject(parseSpelt(text.trim() || "{}"))).find(([key, value]) =>
    kindOf(value) === "float" && valueAt(schema, ["properties", key, "type"]) === "integer"
  );
  return misfit?.message ?? (float && `${quote(float[0])} is written as a float: expected integer.`);
}
