import type { Diagnosis } from "../../../../diagnosis/diagnosis.ts";
import { termsOf } from "../../../../trace/read/ids.ts";
import type { Summary } from "./summary.ts";
import { byAge, type TurnId } from "./turn-id.ts";

export interface Filter {
  /** An id, a chat page's URL, or any text of the list. */
  q: string;
  /** A verdict or an anti-pattern's id. */
  verdict: string;
  tool: string;
  before?: TurnId;
}

export interface Found {
  /** One page, newest first. */
  turns: Summary[];
  hasOlder: boolean;
  /** Of the turns that pass the rest of the filter. */
  counts: Record<Diagnosis["verdict"], number>;
  /** The tools that any turn called. */
  tools: string[];
  /** `q` is the whole of an id. */
  isId: boolean;
}

const PAGE_SIZE = 50;
const MAX_TOOLS = 500;

/** `all` is oldest first. */
export function search(all: Summary[], { q, verdict, tool, before }: Filter): Found {
  const ids = q ? termsOf(q).map((term) => `\n${term.toLowerCase()}\n`) : [];
  // A chat called "a" must not bring up every prompt with that letter.
  const byId = q ? all.filter((turn) => ids.some((id) => turn.ids.includes(id))) : [];
  const named = byId.length > 0 ? byId : q ? all.filter(mentioning(q)) : all;
  const matching = tool ? named.filter(({ tools }) => tools.includes(tool)) : named;
  const counts = { ANTIPATTERN: 0, INCONCLUSIVE: 0, PASS: 0 };
  const turns: Summary[] = [];
  for (let at = matching.length - 1; at >= 0; at--) {
    const turn = matching[at]!;
    counts[turn.verdict]++;
    if (turns.length > PAGE_SIZE || (before && byAge(turn, before) >= 0)) continue;
    if (!verdict || verdict === turn.verdict || verdict === turn.antipattern_id) turns.push(turn);
  }
  const hasOlder = turns.splice(PAGE_SIZE).length > 0;
  return { turns, hasOlder, counts, tools: toolsIn(all, tool), isId: byId.length > 0 };
}

function mentioning(text: string): (turn: Summary) => boolean {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const holds = (field: string | null): boolean => field !== null && pattern.test(field);
  return ({ ids, prompt, model, antipattern_id, stage, detail, tools }) =>
    holds(ids) || holds(prompt) || holds(antipattern_id) || stage === text || holds(model) || holds(detail) ||
    tools.some(holds);
}

function toolsIn(all: Summary[], chosen: string): string[] {
  const names = new Set(chosen ? [chosen] : []);
  for (let at = all.length - 1; at >= 0 && names.size < MAX_TOOLS; at--) {
    for (const name of all[at]!.tools) names.add(name);
  }
  return [...names].sort();
}
