// What makes a turn's mock file a regression test for the agent that it came from.
import { asObject, isObject, sortedJson } from "../../../base/json.ts";
import type { Diagnosed } from "../../../diagnosis/diagnoser.ts";
import type { CallResult } from "../../../diagnosis/diagnosis.ts";
import { listedAs, type Turn } from "../../../diagnosis/turns/turn.ts";
import type { Row } from "../../../trace/row.ts";
import type { Conversation, ConversationStep } from "../../model/replay/schema.ts";
import type { Expectation } from "../../verify/schema.ts";
import type { Rule } from "../rules/schema.ts";
import { recordedConversations } from "./both-wires.ts";
import { argumentsPattern } from "./patterns.ts";
import { Rounds } from "./rounds.ts";
import { withoutSecrets } from "./secrets.ts";

const STAND_IN = "The recorded turn broke before this point, so the model's reply here is not known.";

/** The turn as it was. For one that broke, also the way on that an agent takes once it is mended. */
export async function conversationsOfTurn(
  { diagnosis }: Diagnosed,
  rows: AsyncIterable<{ row: Row }>,
): Promise<Conversation[]> {
  const rounds = new Rounds();
  for await (const { row } of rows) if (row.wire === "model") rounds.add(row);
  const recorded = recordedConversations(rounds, { warn() {} });
  if (diagnosis.verdict !== "ANTIPATTERN") return recorded;
  // A mended request may differ from the refused one only in what is not compared, such as a signature.
  const accepted = recorded.map(({ steps, ...rest }) => ({
    ...rest,
    steps: steps.map((step): ConversationStep => step.status ? { reply: STAND_IN } : step),
  }));
  return accepted.flatMap((conversation) =>
    mended(conversation, diagnosis.calls.every(({ delivered }) => delivered))
  );
}

/** The calls take any result, since the turn may have broken in any round, and `expect` says that it must be the server's. */
function mended(conversation: Conversation, allDelivered: boolean): Conversation[] {
  const { steps } = conversation;
  const at = steps.findLastIndex(({ reply, calls }) => reply !== undefined && calls);
  if (at === -1 || allDelivered) return [conversation];
  const onward = [...steps[at]!.calls!.map(({ tool }) => ({ tool })), { reply: STAND_IN }];
  const before = steps.slice(0, at + 1).map((step) => step.tool === undefined ? step : { tool: step.tool });
  const open = { ...conversation, steps: [...before, ...onward] };
  return at === steps.length - 1 ? [open] : [conversation, open];
}

function sentIn({ steps, strays }: Turn): Row[] {
  return [...steps.flatMap(({ calls }) => calls.flatMap(({ sent }) => sent)), ...strays].map(({ row }) =>
    row
  );
}

function callsOfServers({ turn, diagnosis }: Diagnosed): CallResult[] {
  const sent = sentIn(turn);
  return diagnosis.calls.filter(({ tool }) =>
    sent.some((row) => row.tool === tool) || listedAs(turn, tool) !== undefined ||
    turn.servers.some(({ listing }) => listing?.tools?.some(({ name }) => name === tool))
  );
}

/** A mended agent sends the calls that this one dropped. No answer to those was recorded, so the lab makes one up. */
export function rulesForDroppedCalls(diagnosed: Diagnosed): Rule[] {
  const { turn, diagnosis } = diagnosed;
  // A client is right to hold back a call with bad arguments.
  if (diagnosis.stage === "arguments") return [];
  const sent = new Set(sentIn(turn).map((row) => sortedJson([row.tool, row.arguments ?? {}])));
  const rules = callsOfServers(diagnosed).flatMap((call): Rule[] => {
    const tool = listedAs(turn, call.tool)?.tool.name ?? call.tool;
    if (call.executed || !isObject(call.arguments) || sent.has(sortedJson([tool, call.arguments]))) return [];
    return [{
      tool,
      arguments: argumentsPattern(withoutSecrets(call.arguments)),
      exact: true,
      passThrough: true,
    }];
  });
  return [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()];
}

/** Each call that the model made of a server's tool has to get there, and its result back. */
export function expectationsOf(diagnosed: Diagnosed): Expectation[] {
  const { turn } = diagnosed;
  const sent = sentIn(turn);
  const wanted = callsOfServers(diagnosed).map((call): Expectation => {
    const wasSent = sent.some((row) => row.tool === call.tool);
    // No agent can deliver what the server refuses to give.
    const kind = call.requested && (call.executed || !wasSent) ? "delivered" : "called";
    const hasArguments = isObject(call.arguments) && Object.keys(call.arguments).length > 0;
    return {
      [kind]: listedAs(turn, call.tool)?.tool.name ?? call.tool,
      ...hasArguments && { arguments: argumentsPattern(withoutSecrets(asObject(call.arguments))) },
    };
  });
  return [...new Map(wanted.map((expectation) => [JSON.stringify(expectation), expectation])).values()];
}
