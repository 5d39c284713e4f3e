import { plural, quote } from "../../../base/text.ts";
import type { Round } from "../../../wires/round.ts";
import { withoutSecrets } from "../../server/record/secrets.ts";
import { type LiveRequest, mismatches, type RecordedRequest } from "./compare.ts";
import { type Entry, historyOf, systemOf, withStep } from "./history.ts";
import type { LocatedConversation } from "./schema.ts";
import type { Change, Comparison, Mismatch } from "./values.ts";

export interface Match {
  recorded: RecordedRequest;
  changes: Change[];
}

const MAX_SHOWN = 5;
/** How many differences are weighed in the search for the nearest request. */
const MAX_WEIGHED = 50;
const known = new WeakMap<object, RecordedRequest[]>();

/** Each reply of the conversations, in the order of the files. */
export function requestsOf(conversations: readonly LocatedConversation[]): RecordedRequest[] {
  if (!known.has(conversations)) known.set(conversations, conversations.flatMap(repliesIn));
  return known.get(conversations)!;
}

function repliesIn({ steps, sources, ignoreContext = false }: LocatedConversation): RecordedRequest[] {
  const state: Pick<RecordedRequest, "system" | "tools" | "history"> = { history: [] };
  return steps.flatMap((step, at) => {
    const request = { ...state, ignoreContext, step, source: sources[at]! };
    state.system = step.system ?? state.system;
    state.tools = step.tools ?? state.tools;
    state.history = withStep(state.history, step);
    return step.reply === undefined ? [] : [request];
  });
}

/** The recorded requests that fit best. There are several where the same request was recorded again. */
export function findMatches(requests: RecordedRequest[], round: Round, folder?: string): Match[] {
  const liveFor = liveRequests(round);
  const matches = requests.flatMap((recorded) => {
    const live = liveFor(recorded);
    if (sizeOf(recorded.history) !== sizeOf(live.history)) return [];
    const comparison: Comparison = { folder, changes: [] };
    if (!mismatches(recorded, live, comparison).next().done) return [];
    const further = Math.max(0, round.tools.length - (recorded.tools?.length ?? 0));
    const unstated = recorded.system === undefined ? 0.5 : 0;
    return [{
      recorded,
      changes: comparison.changes,
      distance: (further + unstated) * 1e6 + comparison.changes.length,
    }];
  });
  const least = matches.reduce((least, { distance }) => Math.min(least, distance), Infinity);
  return matches.filter(({ distance }) => distance === least);
}

/** The nearest recorded request, and how this one differs from it. */
export function explainMiss(requests: RecordedRequest[], round: Round, folder?: string): string {
  const liveFor = liveRequests(round);
  const weigh = (found: Mismatch[]): number => found.reduce((sum, { weight }) => sum + weight, 0);
  const { recorded, found } = requests.map((recorded) => {
    const found = mismatches(recorded, liveFor(recorded), { folder, changes: [] }).take(MAX_WEIGHED)
      .toArray();
    // Many changed members of one result are nearer than a request of another round.
    const gap = Math.abs(sizeOf(recorded.history) - sizeOf(liveFor(recorded).history));
    return { recorded, found, distance: Math.log1p(weigh(found)) + gap };
  }).reduce((best, next) => next.distance < best.distance ? next : best);
  const more = found.length - MAX_SHOWN;
  const prompt = recorded.history.findLast(({ role }) => role === "user");
  const about = prompt?.role === "user" ? ` (${quote(prompt.text, 60)})` : "";
  return `The nearest is at ${recorded.source}${about}. It differs in ` +
    found.slice(0, MAX_SHOWN).map(({ text }) => text).join("; ") +
    `${
      more > 0
        ? `; and in ${found.length === MAX_WEIGHED ? "many more places" : plural(more, "more place")}`
        : ""
    }.`;
}

/** A recording holds no secrets, so the request is compared without its own, which a miss then cannot show either. */
function liveRequests(round: Round): (recorded: RecordedRequest) => LiveRequest {
  const forms = new Map<boolean, LiveRequest>();
  return ({ ignoreContext }) => {
    if (!forms.has(ignoreContext)) {
      const said = { system: systemOf(round), history: historyOf(round, ignoreContext) };
      forms.set(ignoreContext, { round, ...withoutSecrets(said) });
    }
    return forms.get(ignoreContext)!;
  };
}

export function sizeOf(history: Entry[]): number {
  return history.reduce((sum, entry) => sum + (entry.role === "calls" ? entry.calls.length : 1), 0);
}
