import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { searchToolIn } from "../../clients/conventions/tool-search.ts";
import { isForModel } from "../../mcp/visibility.ts";
import { branchesOf } from "../../schema/branches.ts";
import type { OfferedTool, Round } from "../../wires/round.ts";
import { cite, type Finding, listOf } from "../finding.ts";
import { modelServerOf } from "../fixes/model-servers.ts";
import { wraps } from "../signs/names.ts";
import { announcesOnlyOthers, mayReachMore } from "../turns/offered.ts";
import { listedAs, type Step, type Turn } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";
import { declaresForCode } from "../turns/indirect.ts";

/** No tokenizer needs more characters than this for a token of JSON or prose, on the whole. */
const MOST_CHARS_A_TOKEN = 12;
const USUAL_CHARS_A_TOKEN = 5;
const SMALLEST_CONTEXT = 512;
/** What a chat template adds to the messages. */
const TEMPLATE_TOKENS = { least: 4, most: 60 };

/** Whether the listed tools reached the model intact and in time. `trackedCalls` are those of the whole turn. */
export function checkOffer(
  turn: Turn,
  trackedCalls: TrackedCall[],
  expectTool: string | undefined,
): Finding[] {
  const step = turn.steps[0]!;
  const findings = [
    lateTools(turn, trackedCalls),
    ...missingTools(turn, trackedCalls, expectTool),
    alteredSchema(turn, trackedCalls, expectTool),
    trackedCalls.length === 0 ? dropped(step) : undefined,
    truncated(step, trackedCalls),
  ];
  return findings.filter((finding) => finding !== undefined);
}

function lateTools({ steps, servers }: Turn, trackedCalls: TrackedCall[]): Finding | undefined {
  const { exchange, tools } = steps[0]!;
  const coped = trackedCalls.some(({ ran }) => ran);
  const { lateTools = [] } = exchange.round;
  if (lateTools.length > 0) {
    const detail = `${listOf(lateTools)} reached the session only after this response had been created.`;
    return { id: "TOOLS_TOO_LATE", detail, places: [exchange.place], coped: coped || tools.length > 0 };
  }
  const late = servers.find(({ listing, paired }) =>
    paired.size === 0 && listing?.tools?.some(isForModel) && listing.end > exchange.start
  );
  if (!late || exchange.round.hostedServers) return;
  const detail = `The model was asked ${
    Math.ceil(late.listing!.end - exchange.start)
  } ms before the listing had come.`;
  return { id: "TOOLS_TOO_LATE", detail, places: [exchange.place, ...late.listing!.places], coped };
}

function* missingTools(
  { steps, servers }: Turn,
  trackedCalls: TrackedCall[],
  expectTool: string | undefined,
): Generator<Finding> {
  const { exchange, tools } = steps[0]!;
  const all = servers.flatMap(({ listing }) => listing?.tools ?? []);
  if (mayReachMore(exchange.round) && !announcesOnlyOthers(steps, all)) return;
  const listed = all.filter(isForModel);
  const offered = new Set(servers.flatMap(({ paired }) => [...paired.values()]));
  const missing = listed.filter((tool) => !offered.has(tool) && !declaresForCode(exchange.round, tool.name))
    .map(({ name }) => name);
  const places = [...servers.flatMap(({ listing }) => listing?.places ?? []), exchange.place];
  const lacksExpected = expectTool !== undefined && exchange.round.kind !== "session_refused" &&
    !steps.some((step) => step.tools.some(({ name }) => wraps(name, expectTool))) &&
    ![...offered].some(({ name }) => name === expectTool);
  const named = all.filter(({ name }) => name === expectTool);
  if (lacksExpected && named.length > 0 && !named.some(isForModel)) {
    const detail = `The server keeps ${
      cite(expectTool)
    } from the model: its _meta.ui.visibility lacks "model".`;
    yield { id: "TOOLS_PARTLY_OFFERED", detail, places, tools: [expectTool] };
  } else if (offered.size === 0 && (missing.length > 0 || (lacksExpected && tools.length === 0))) {
    const had = tools.length > 0 ? `only others (${listOf(tools.map(({ name }) => name), 3)})` : "none";
    const detail = `${
      missing.length > 0 ? `The server listed ${plural(missing.length, "tool")}, and the` : "The"
    } request to the model has ${had}${missing.length > 0 ? "" : " of the tools"}.`;
    yield {
      id: "MCP_PICKER_OFF",
      detail,
      places,
      // A search for tools is not yet the work.
      coped: !lacksExpected &&
        trackedCalls.some(({ ran, call }) => ran && call.name !== searchToolIn(tools)?.tool.name),
    };
  } else if (lacksExpected) {
    yield {
      id: "TOOLS_PARTLY_OFFERED",
      detail: `${cite(expectTool)} is not among the ${plural(tools.length, "offered tool")}.`,
      places,
      tools: [expectTool],
    };
  } else if (missing.length > 0) {
    const detail = `${missing.length} of ${plural(listed.length, "listed tool")} were not offered: ${
      listOf(missing)
    }.`;
    yield { id: "TOOLS_PARTLY_OFFERED", detail, places, tools: missing, coped: true };
  }
}

/** Clients strip keywords that a provider refuses, which is normal. Losing a parameter is not. */
function alteredSchema(
  turn: Turn,
  trackedCalls: TrackedCall[],
  expectTool: string | undefined,
): Finding | undefined {
  const { exchange, tools } = turn.steps[0]!;
  if (exchange.row.request === undefined) return;
  const losses = tools.flatMap((tool) => {
    const listed = listedAs(turn, tool.name);
    const schema = asObject(listed?.tool.inputSchema);
    const lost = tool.deferred && !tool.parameters ? [] : lostParameters(schema, tool);
    if (lost.length === 0) return [];
    const calls = trackedCalls.filter(({ call }) => call.name === tool.name);
    const isCrippled = parameterNames(tool.parameters).length === 0 ||
      lost.some((name) => asArray(schema.required).includes(name));
    const mattered = calls.length > 0
      ? !calls.some(({ executed }) => executed)
      : trackedCalls.length === 0 && (expectTool === undefined || wraps(tool.name, expectTool));
    const detail = `${cite(tool.name)} was offered without its ${
      lost.length > 1 ? "parameters" : "parameter"
    } ${listOf(lost)}.`;
    const places = [...listed!.server.listing?.places ?? [], exchange.place];
    const about = { tools: [tool.name, listed!.tool.name], parameters: lost };
    return [{ id: "SCHEMA_ALTERED" as const, detail, places, ...about, coped: !(isCrippled && mattered) }];
  });
  return losses.find(({ coped }) => !coped) ?? losses[0];
}

function lostParameters(listed: JsonObject, { parameters }: OfferedTool): string[] {
  const kept = new Set(parameterNames(parameters));
  return parameterNames(listed).filter((name) => !kept.has(name));
}

function parameterNames(schema: JsonObject | undefined): string[] {
  return branchesOf(schema, schema).flatMap(({ properties }) => Object.keys(asObject(properties)));
}

/** Only some servers' counts have been seen to show this, so another's give a warning. */
function dropped({ exchange: { round, row, place } }: Step): Finding | undefined {
  const counted = round.reply?.usage?.input ?? 0;
  // A server may rightly keep the tools out of the prompt where the request forbids calls.
  if (round.toolChoice === "none" || round.tools.every(({ deferred }) => deferred)) return;
  const forMessages = lengthOf(round) / 4;
  if (counted < forMessages + TEMPLATE_TOKENS.least || counted > forMessages * 1.5 + TEMPLATE_TOKENS.most) {
    return;
  }
  const toolsLength = loadedLength(round);
  if (counted * MOST_CHARS_A_TOKEN > toolsLength + lengthOf(round)) return;
  const detail = `The endpoint counted ${counted} input tokens, and the ${
    plural(round.tools.length, "tool")
  } alone take about ${Math.round(toolsLength / 4)}.`;
  return {
    id: "TEMPLATE_DROPS_TOOLS",
    detail,
    places: [place],
    coped: !modelServerOf(row)?.countsWholePrompt,
  };
}

/** A deferred tool takes no tokens until a search finds it. */
function loadedLength({ tools }: Round): number {
  return JSON.stringify(tools.filter(({ deferred }) => !deferred)).length;
}

function lengthOf({ messages }: Round): number {
  return messages.reduce((sum, { text }) => sum + text.length, 0);
}

/** A server that cuts a request says nothing, but counts only the tokens that it kept. */
function truncated({ exchange: { round, place } }: Step, trackedCalls: TrackedCall[]): Finding | undefined {
  const counted = round.reply?.usage?.input ?? 0;
  if (counted < SMALLEST_CONTEXT * 0.95 || round.kind !== undefined) return;
  const length = loadedLength(round) + lengthOf(round);
  const fillsWindow = Math.abs(Math.log2(counted) - Math.round(Math.log2(counted))) < 0.02;
  if (length / counted < (fillsWindow ? USUAL_CHARS_A_TOKEN : MOST_CHARS_A_TOKEN)) return;
  const detail =
    `The endpoint counted ${counted} input tokens for ${length} characters of tools and messages, which take about ${
      Math.round(length / 4)
    }.`;
  return { id: "CONTEXT_TRUNCATED", detail, places: [place], coped: trackedCalls.some(({ ran }) => ran) };
}
