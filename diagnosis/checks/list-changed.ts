import { resultText } from "../../trace/mcp-messages.ts";
import type { Finding } from "../finding.ts";
import { wraps } from "../signs/names.ts";
import type { Connection } from "../turns/connection.ts";
import { speechOf } from "../turns/steps.ts";
import type { TimedRow } from "../turns/timed-row.ts";
import type { Step, Turn } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";

/** Servers announce their tools as a session opens, which may cross the first listing. */
const OPENING_MS = 1000;
const LACKS_TOOL =
  /(?:\bno\b|\bnot\b|n['’]t|cannot|unable|\black)[^.!?]{0,60}\b(?:tool|function)s?\b|\btools?\b[^.!?]{0,40}(?:\bnot|n['’]t|un) ?available/i;
const ANNOUNCES_TOOL = /\b(?:tools?|available|enabled|unlocked)\b/i;

/**
 * A `list_changed` after which the model was asked with the old list. Many clients ignore it and come to no harm, so
 * it is the cause only where the turn shows that a tool was wanted.
 */
export function checkListChanges(turn: Turn, calls: TrackedCall[], expectTool?: string): Finding[] {
  const last = turn.steps.at(-1);
  if (!last) return [];
  const connections = new Set(
    [...turn.servers, ...calls.flatMap(({ sent }) => sent ?? [])].map((one) => one.connection),
  );
  return [...connections].flatMap((connection) => {
    const notice = connection.heard.listChanges.findLast(({ end }) => end <= last.exchange.start);
    if (!notice || isHeeded(notice, connection, turn)) return [];
    const cause = calls.find(({ sent, step }) =>
      sent?.connection === connection && sent.start <= notice.end && notice.start <= sent.end + OPENING_MS &&
      (notice.event === "tools/call" || connection.start < step.exchange.start)
    );
    const listed = connection.listings[0]?.end ?? connection.start;
    if (!cause && notice.event !== "tools/call" && !(notice.start > listed + OPENING_MS)) return [];
    const since = calls.filter(({ step }) => step.exchange.start >= notice.end);
    const isWanted = expectTool !== undefined ? !offers(last, expectTool) : !since.some(({ ran }) => ran) &&
      (since.some(({ offered }) => !offered) || LACKS_TOOL.test(speechOf(last.exchange).text) ||
        announcesTool(cause, last));
    const detail =
      `${connection.server} sent notifications/tools/list_changed. No tools/list followed, and the model was asked with the old tools.`;
    return [{
      id: "LIST_CHANGE_IGNORED",
      detail,
      places: [notice.place, last.exchange.place],
      coped: !isWanted,
    }];
  });
}

function isHeeded(notice: TimedRow, connection: Connection, { steps }: Turn): boolean {
  const [first, last] = [steps[0]!, steps.at(-1)!];
  const others = connection.peers(notice).filter(({ server }) => server === connection.server)
    .flatMap(({ listings }) => listings).filter(({ start }) => start <= last.exchange.end);
  return [...connection.listings, ...others].some(({ start }) => start >= notice.start) ||
    last.tools.some(({ name }) => !first.tools.some((tool) => tool.name === name));
}

function offers({ tools }: Step, name: string): boolean {
  return tools.some((tool) => wraps(tool.name, name));
}

/** The call that changed the list says so, with a name that the model was never offered. */
function announcesTool(cause: TrackedCall | undefined, last: Step): boolean {
  const text = resultText(cause?.result ?? {}).slice(0, 2000);
  return ANNOUNCES_TOOL.test(text) &&
    (text.match(/(?<!")\b[a-z]+(?:_[a-z]+)+\b/g) ?? []).some((name) => !offers(last, name));
}
