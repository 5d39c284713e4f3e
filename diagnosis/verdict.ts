import { clip, oneLine, plural } from "../base/text.ts";
import { parseCaptured } from "../base/captured.ts";
import { timestamp } from "../trace/row.ts";
import { ANTIPATTERNS } from "./catalog/antipatterns.ts";
import { hasRun } from "./checks/hosted.ts";
import { isDirect } from "./checks/direct-call.ts";
import { succeeded, toolOf } from "./checks/tracked-call.ts";
import {
  type CallResult,
  type Diagnosis,
  type Evidence,
  type Stage,
  type StageResult,
  STAGES,
} from "./diagnosis.ts";
import type { Examination } from "./examine.ts";
import { type Finding, listOf, type Place } from "./finding.ts";
import { fixFor } from "./fix.ts";
import { missingFrom } from "./missing.ts";
import { agentsOf } from "./turns/agents.ts";
import { gistOf } from "./turns/gist.ts";
import { toolsOfTurn } from "./turns/offered.ts";
import { evidenceOf, type Shown } from "./stage-evidence.ts";
import type { ModelExchange } from "./turns/exchanges.ts";
import { usedHostedTool } from "./turns/hosted.ts";
import { openingOf, type Turn } from "./turns/turn.ts";
import { undecidedBy } from "./undecided.ts";

const MAX_WARNINGS = 20;

/** Sums an examination up. `severalSources` adds the file of each row to the evidence. */
export function verdictOn(turn: Turn, exam: Examination, severalSources: boolean): Diagnosis {
  const evidence = (places: Place[]): Evidence => {
    const unique = places.length < 2
      ? places
      : [...new Map(places.map((place) => [`${place.position} ${place.source}`, place])).values()];
    const rows = unique.map(({ position }) => position);
    return severalSources ? { rows, sources: unique.map(({ source }) => source) } : { rows };
  };
  const cause = exam.findings.find(({ coped }) => !coped);
  const broken = cause && ANTIPATTERNS[cause.id].stage;
  const shown = evidenceOf(turn, exam);
  for (const stage of cause ? [] : exam.cuts.flatMap(({ stages }) => stages)) {
    shown[stage] = { status: "not_observed", places: [] };
  }
  const stages = STAGES.map((stage, index): StageResult => {
    if (stage === broken) return { stage, status: "broken", ...evidence(cause!.places) };
    if (broken && index > STAGES.indexOf(broken)) return { stage, status: "not_reached", rows: [] };
    return { stage, status: shown[stage].status, ...evidence(shown[stage].places) };
  });
  const warnings = [
    ...new Map(
      exam.findings.filter((found) => found.coped && !repeats(found, cause)).map((
        found,
      ) => [found.id + found.detail, found]),
    )
      .values(),
  ]
    .slice(0, MAX_WARNINGS)
    .map(({ id, detail, basis = "wire", places }) => ({
      stage: ANTIPATTERNS[id].stage,
      antipattern_id: id,
      detail,
      basis,
      ...evidence(places),
    }));
  const loops = agentsOf(turn);
  const agents = (loops.length > 1 ? loops : []).map((steps) => {
    const { messages, model = null } = steps[0]!.exchange.round;
    const system = messages.find(({ role }) => role === "system")?.text.trim();
    return {
      instructions: system ? oneLine(system, 60) : null,
      model,
      offered: toolsOfTurn({ ...turn, steps, hosted: [] }).map(({ name }) => name),
      ...evidence(steps.map(({ exchange }) => exchange.place)),
    };
  });
  return {
    ...cause ? blame(cause, turn, exam) : withoutBlame(turn, exam, shown),
    basis: cause ? cause.basis ?? "wire" : null,
    stages,
    warnings,
    ...about(turn, agents.length > 1),
    calls: callsOf(turn, exam),
    ...agents.length > 1 && { agents },
  };
}

/** Two checks can find one fault, as a refused call is both the server's trouble and the call's. */
function repeats({ id, detail, places }: Finding, cause: Finding | undefined): boolean {
  return id === cause?.id && detail === cause.detail && places[0]?.position === cause.places[0]?.position;
}

type Verdict = Pick<Diagnosis, "verdict" | "stage" | "antipattern_id" | "detail" | "fix">;

function blame(cause: Finding, turn: Turn, exam: Examination): Verdict {
  const { id } = cause;
  const detail = exam.cuts[0]
    ? `${cause.detail} Not all of the turn was judged. ${exam.cuts[0].detail}`
    : cause.detail;
  const fix = fixFor(cause, turn, exam.trackedCalls);
  return { verdict: "ANTIPATTERN", stage: ANTIPATTERNS[id].stage, antipattern_id: id, detail, fix };
}

function withoutBlame(
  turn: Turn,
  { trackedCalls, cuts: [cut] }: Examination,
  shown: Record<Stage, Shown>,
): Verdict {
  if (cut) {
    return {
      verdict: "INCONCLUSIVE",
      stage: cut.stages[0]!,
      antipattern_id: null,
      detail: cut.detail,
      fix: cut.fix,
    };
  }
  // Tools that were offered or called prove the handshake and the listing, captured or not.
  const unseen = STAGES.slice(STAGES.indexOf("offer")).find((stage) =>
    shown[stage].status === "not_observed"
  );
  if (unseen) {
    const [detail, fix] = undecidedBy(turn) ?? missingFrom(turn, unseen, trackedCalls);
    return { verdict: "INCONCLUSIVE", stage: unseen, antipattern_id: null, detail, fix };
  }
  const tools = [...trackedCalls.map(toolOf), ...(turn.hosted ?? []).map(({ name }) => name)];
  const called = listOf([...new Set(tools)]);
  const detail = isDirect(turn)
    ? `${turn.strays[0]!.row.tool} was called directly, with no model, and answered.`
    : tools.length === 0
    ? turn.steps.some(({ exchange }) => usedHostedTool(exchange.round))
      ? "The model had the tools, and answered with the provider's own alone."
      : "The model had the tools, and answered without one."
    : `The model made ${plural(tools.length, "call")} (${called}), and answered with the results in hand.`;
  return { verdict: "PASS", stage: null, antipattern_id: null, detail, fix: null };
}

function about(
  turn: Turn,
  severalAgents: boolean,
): Omit<Diagnosis, keyof Verdict | "basis" | "stages" | "warnings" | "calls"> {
  const { steps: [first], servers } = turn;
  const opening = openingOf(turn);
  const asked = first && gistOf(first).prompt;
  const listings = servers.flatMap(({ listing }) => listing?.tools ? [listing.tools] : []);
  return {
    at: Number.isNaN(opening.start) ? null : timestamp(opening.start + 0.0005),
    chat_id: opening.chat ?? opening.row.chat_id ?? null,
    prompt: asked ? clip(asked, 500) : null,
    model: first?.exchange.round.model ?? null,
    listed: listings.length > 0 ? listings.reduce((sum, tools) => sum + tools.length, 0) : null,
    offered: severalAgents
      ? toolsOfTurn(turn).length
      : first && (first.tools.length > 0 || !hidesTools(first.exchange))
      ? first.tools.length
      : null,
  };
}

function hidesTools({ unread, round }: ModelExchange): boolean {
  return Boolean(unread || round.toolsUnseen || round.hostedServers);
}

function callsOf(
  { steps, strays, hosted = [] }: Turn,
  { trackedCalls, delivered }: Examination,
): CallResult[] {
  // With no request beside them, strays are tries of one call.
  const unasked = (steps.length > 0 ? strays : strays.slice(-1)).map((sent) => ({
    tool: sent.row.tool ?? "",
    arguments: sent.row.arguments,
    requested: false,
    executed: succeeded(sent),
    delivered: false,
  }));
  return [
    ...unasked,
    ...trackedCalls.map((tracked) => ({
      tool: toolOf(tracked),
      arguments: parseCaptured(tracked.call.arguments) ?? tracked.sent?.row.arguments ??
        tracked.call.arguments,
      requested: true,
      executed: tracked.executed,
      delivered: delivered.has(tracked),
    })),
    ...hosted.map((call) => ({
      tool: call.name,
      arguments: parseCaptured(call.arguments) ?? call.arguments ?? {},
      requested: true,
      executed: hasRun(call),
      delivered: hasRun(call),
    })),
  ];
}
