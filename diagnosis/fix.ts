// A fix is what to do, in words that name no product, and then the setting of each product that was seen.
import type { Client } from "../clients/client.ts";
import { recogniseClient } from "../clients/recognise.ts";
import { providerOfModel } from "../wires/providers/providers.ts";
import { type AntipatternId, ANTIPATTERNS } from "./catalog/antipatterns.ts";
import type { TrackedCall } from "./checks/tracked-call.ts";
import type { Finding } from "./finding.ts";
import { BY_CIRCUMSTANCES, parserFor } from "./fixes/circumstances.ts";
import { MOCK_WITH_QUIRK, modelServerOf } from "./fixes/model-servers.ts";
import type { Turn } from "./turns/turn.ts";

/** The id whose setting also mends another. */
const SAME_SETTING: Partial<Record<AntipatternId, AntipatternId>> = {
  TOOLS_NEVER_LISTED: "MCP_PICKER_OFF",
  TOOLS_PARTLY_OFFERED: "MCP_PICKER_OFF",
  LIST_CHANGE_IGNORED: "STALE_TOOL_LIST",
  CONTEXT_TRUNCATED: "CONTEXT_OVERFLOW",
  RESULT_OVERFLOWS_CONTEXT: "CONTEXT_OVERFLOW",
  LENGTH_FINISH_ENDS_LOOP: "ANSWER_CUT_OFF",
  ARGUMENTS_CUT_OFF: "ANSWER_CUT_OFF",
  CALL_AS_TEXT: "TOOL_PARSER_OFF",
  CALL_SWALLOWED: "TOOL_PARSER_OFF",
  TOOL_PARSER_ERROR: "TOOL_PARSER_OFF",
};

const ASK_AGAIN = "Have the client ask again, or use another model.";
/** For a model whose server the user cannot change. */
const AT_A_PROVIDER: Partial<Record<AntipatternId, string>> = {
  TOOL_PARSER_OFF: "Choose a model that this provider serves with tool calling.",
  CONTEXT_OVERFLOW: "Offer fewer tools, shorten the history, or choose a model with a larger context.",
  RESULT_OVERFLOWS_CONTEXT: "Have the tool return less, or choose a model with a larger context.",
  CALL_AS_TEXT:
    "Take any call written as text out of the prompt and the history, since the model copies it, and tell it to use the tool-calling interface. Or use another model.",
  CALL_IN_REASONING: `Turn thinking off. ${ASK_AGAIN}`,
  TOOL_PARSER_ERROR: `Simplify the tool's schema, and raise the limit on output tokens. ${ASK_AGAIN}`,
  CALL_SWALLOWED: `Try without streaming. ${ASK_AGAIN}`,
  CALL_NAME_MANGLED: `Try without streaming. ${ASK_AGAIN}`,
  DELTA_WITHOUT_INDEX: "Upgrade the client so that it takes a call with no index, or turn streaming off.",
  INDEX_REUSED: "Upgrade the client so that it tells calls apart by id, or turn streaming off.",
  CALL_ID_UNUSABLE: "Have the client mint an id for each call.",
  STOP_FINISH_ENDS_LOOP: "Have the client run calls whatever the finish_reason.",
  ARGUMENTS_ENCODED_TWICE:
    "Turn on strict tool calls, flatten the schema, or have the server parse such strings.",
  EMPTY_ANSWER:
    "Raise the limit on output tokens if the reply reached it. Otherwise have the client ask again.",
};

export function fixFor(cause: Finding, turn: Turn, trackedCalls: TrackedCall[]): string {
  const { id } = cause;
  const tracked = trackedCalls.find(({ call }) => call === cause.call);
  const { fix, settings = [id, SAME_SETTING[id] ?? id] } = BY_CIRCUMSTANCES[id]?.(cause, turn, tracked) ?? {};
  const exchange = (cause.step ?? turn.steps.at(-1))?.exchange;
  const server = exchange && modelServerOf(exchange.row);
  const isHosted = server ? server.isHosted : providerOfModel(exchange?.round.model ?? "") !== undefined;
  const general = cause.fix ?? (isHosted ? AT_A_PROVIDER[id] : undefined) ?? fix ?? ANTIPATTERNS[id].fix;
  const parser = parserFor(cause) ?? "NAME";
  const own = [clientOf(turn), server].flatMap((owner) => {
    const setting = settings.map((key) => owner?.fixes?.[key]).find(Boolean);
    return setting ? `In ${owner!.product}, ${setting.replace(/\bPARSER\b/, parser)}` : [];
  });
  return [general, ...own, ...plantedBy(cause, turn)].join(" ");
}

/** The setting that bears on an anti-pattern, where the turn shows its client. */
export function clientSettingFor(id: AntipatternId, turn: Turn): string | undefined {
  const client = clientOf(turn);
  return client?.fixes?.[id] && `In ${client.product}, ${client.fixes[id]}`;
}

function clientOf({ steps, servers, strays }: Turn): Client | undefined {
  const connections = [...strays, ...servers].map(({ connection }) => connection);
  return recogniseClient([
    ...steps.slice(0, 1).map(({ exchange: { row, round } }) => ({
      headers: row.request?.headers,
      systemPrompt: round.messages.find(({ role }) => role === "system")?.text,
    })),
    ...connections.map(({ client, headers }) => ({ clientInfo: client, headers })),
  ]);
}

/** Where the lab's mocks failed because they were told to. */
function plantedBy({ id, call, step }: Finding, { strays }: Turn): string[] {
  const { stage } = ANTIPATTERNS[id];
  if (stage === "connect" || stage === "execute") {
    const fault = (call?.sent ?? strays).at(-1)?.row.fault;
    return fault ? [`Here the lab's mock server was set to fail, with the fault ${fault}.`] : [];
  }
  const quirk = MOCK_WITH_QUIRK.exec(step?.exchange.round.model ?? "")?.[1];
  if (!quirk || stage === "dispatch" || stage === "deliver") return [];
  return [`Here the model is the lab's mock, with the quirk ${quirk}.`];
}
