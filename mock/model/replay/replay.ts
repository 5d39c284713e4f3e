import { mintId } from "../../../base/ids.ts";
import { asObject, type JsonObject, spelled, tryParse } from "../../../base/json.ts";
import { RECORDING_MISS } from "../../../diagnosis/signs/recording-miss.ts";
import { wraps } from "../../../diagnosis/signs/names.ts";
import type { State } from "../../../store/store.ts";
import { ApiError } from "../../../wires/api-error.ts";
import type { Draft } from "../../../wires/draft.ts";
import type { Round } from "../../../wires/round.ts";
import { answerCallOf, answerToolOf } from "./compare.ts";
import { explainMiss, findMatches, type Match, requestsOf } from "./find.ts";
import type { LocatedConversation } from "./schema.ts";
import type { Change } from "./values.ts";

export interface Replay {
  conversations: readonly LocatedConversation[];
  /** The names of the tools that the lab's mocks answer. */
  mockedTools: readonly string[];
  /** Where the lab runs, which under `run` is the agent's folder too. */
  folder?: string;
}

/** The recorded reply to a request. It throws a miss, with a status that no SDK retries. `notes` go to the row. */
export async function replayed(
  replay: Replay,
  round: Round,
  { state, scope, notes, improvises }: {
    state: State;
    scope: string;
    notes: JsonObject;
    improvises?: boolean;
  },
): Promise<Draft | undefined> {
  const requests = requestsOf(replay.conversations);
  const matches = findMatches(requests, round, replay.folder);
  if (matches.length === 0) {
    notes.miss = true;
    if (improvises) return undefined;
    throw new ApiError(
      `${RECORDING_MISS} ${explainMiss(requests, round, replay.folder)}`,
      null,
      "recording_miss",
    );
  }
  const key = `mock:${scope}:replayed:${requests.indexOf(matches[0]!.recorded)}`;
  const count = matches.length > 1 ? await state.update<number>(key, (count = 0) => count + 1) : 1;
  const match = matches[count - 1] ?? matches.at(-1)!;
  notes.rule = match.recorded.source;
  return draftOf(match, round, replay);
}

function draftOf({ recorded: { step }, changes }: Match, round: Round, { mockedTools }: Replay): Draft {
  const { reply: text = "", reasoning, finish, oddity, status } = step;
  if (status) throw new ApiError(text, null, null, status);
  const answer = answerCallOf(step, round);
  if (answer) return { text: spelled(answer.arguments), reasoning, calls: [], finish: "stop" };
  const answerTool = answerToolOf(step, round);
  const calls = (answerTool ? [{ tool: answerTool, arguments: text }] : step.calls ?? []).map((call) => {
    const written = spelled(call.arguments ?? {});
    // A mock answers the arguments that were recorded. The agent's own tools work on this run's files and ids.
    const given = mockedTools.some((name) => wraps(call.tool, name)) ? written : inThisRun(written, changes);
    return {
      ...oddity !== "call_without_id" && { id: mintId("call_") },
      name: call.tool,
      ..."namespace" in call && { namespace: call.namespace },
      arguments: oddity === "arguments_not_text" ? asObject(tryParse(given)) : given,
    };
  });
  return {
    text: answerTool ? "" : text,
    reasoning,
    calls,
    finish: finish ?? (calls.length > 0 && oddity !== "stop_finish" ? "tool_calls" : "stop"),
    ...(oddity === "delta_without_index" || oddity === "index_reused") && { oddity },
  };
}

function inThisRun(json: string, changes: Change[]): string {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const pairs = changes.filter(({ kind, recorded }) =>
    (kind === "path" || kind === "id") && recorded.length > 3
  )
    .flatMap((
      { kind, recorded, value },
    ) => [[recorded, value], ...kind === "path" ? [rootsOf(recorded, value)] : []]);
  const now = new Map(pairs.map(([was, is]) => [inJson(was!), inJson(is!)]));
  if (now.size === 0) return json;
  const longestFirst = [...now.keys()].sort((a, b) => b.length - a.length).map((text) => RegExp.escape(text));
  return json.replace(
    new RegExp(`(?<![\\w.-])(?:${longestFirst.join("|")})(?![\\w-])`, "g"),
    (was) => now.get(was)!,
  );
}

/** Two paths without the end that they share. */
function rootsOf(recorded: string, got: string): string[] {
  const [was, is] = [recorded.split("/"), got.split("/")];
  while (was.length > 2 && is.length > 2 && was.at(-1) === is.at(-1)) was.pop(), is.pop();
  return [was.join("/"), is.join("/")];
}
