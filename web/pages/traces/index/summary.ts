import { detached } from "../../../../base/flat.ts";
import { clip } from "../../../../base/text.ts";
import type { Diagnosed } from "../../../../diagnosis/diagnoser.ts";
import { type Diagnosis, STAGES } from "../../../../diagnosis/diagnosis.ts";
import { awaitsMore } from "../../../../diagnosis/turns/link.ts";
import { idsOf } from "../../../../trace/read/ids.ts";
import { redactJson } from "../../../../trace/redact.ts";
import type { Row } from "../../../../trace/row.ts";
import type { Asides } from "./asides.ts";
import { groundsOf, idOf, timedRowsOf, type TurnId } from "./turn-id.ts";

/** What the list shows of a turn, and where its rows are. It holds no row, so it stays small. */
export interface Summary
  extends
    TurnId,
    Pick<Diagnosis, "verdict" | "stage" | "antipattern_id" | "at" | "prompt" | "model" | "detail"> {
  /** The first letter of each stage's status: ok, broken, not reached (-) and not observed (?). */
  stages: string;
  warnings: number;
  tools: string[];
  /** In lower case, each between newlines. */
  ids: string;
  ms: number | null;
  /** The rows that are this turn's alone. */
  own: number[];
  /** The other rows that its verdict rests on. */
  shared: number[];
  /** It can still get rows. Until `dueUntil`, one is to be expected. */
  open?: { dueUntil: number };
}

const LETTERS = { ok: "o", broken: "b", not_reached: "-", not_observed: "?" };
const MAX_IDS = 500;
/** An exchange that takes over a second leaves a pending row. */
const DUE_MS = 1500;
/** After this long, a pending exchange is more likely a hang. */
const PENDING_MS = 30_000;
const ITEM_ID = /\b(?:rs|msg|fc|resp|item)_[\w-]{8,80}/g;

export function summaryOf({ diagnosis, turn, lostRow }: Diagnosed, asides: Asides, isOpen: boolean): Summary {
  const { verdict, stage, antipattern_id, at, prompt, model, detail, stages, warnings, calls } = diagnosis;
  const timedRows = timedRowsOf(turn);
  const evidence = [...stages, ...warnings].flatMap(({ rows }) => rows);
  evidence.push(...(turn.blackouts ?? []).map(({ place }) => place.position));
  if (lostRow) evidence.push(lostRow.place.position);
  const relied = groundsOf(turn);
  const grounds = new Set([...evidence, ...relied, ...asides.around(timedRows, relied)]);
  // A turn that failed before any call has only its connection. The row that broke it names it.
  const broken = stages.find(({ status }) => status === "broken")?.rows ?? [];
  const own = new Set(
    timedRows.length > 0
      ? timedRows.flatMap((timed) => [asides.firstRowOf(timed), timed.place.position])
      : [...broken.slice(-1), ...grounds],
  );
  const end = timedRows.reduce((latest, timed) => Math.max(latest, timed.end), -Infinity);
  const ids = [
    diagnosis.chat_id ?? turn.servers[0]?.connection.chat ?? "",
    ...timedRows.flatMap(({ row }) => idsIn(row)),
  ];
  const dueMs = timedRows.some(({ pending }) => pending)
    ? PENDING_MS
    : turn.steps.length > 0 && awaitsMore(turn) && verdict !== "PASS" && !isSettled(stage)
    ? DUE_MS
    : 0;
  const summary: Summary = {
    position: [...own][0] ?? 0,
    offset: timedRows[0] ? idOf(timedRows[0]).offset : 0,
    verdict,
    stage,
    antipattern_id,
    at,
    prompt: prompt && clip(prompt, 200),
    model: model && clip(model, 80),
    detail: verdict === "PASS" ? "" : clip(detail, 160),
    stages: stages.map(({ status }) => LETTERS[status]).join(""),
    warnings: warnings.length,
    tools: [...new Set(calls.map(({ tool }) => clip(tool, 128)))].filter(Boolean).slice(0, 50),
    ids: `\n${[...new Set(ids)].filter(Boolean).slice(0, MAX_IDS).map((id) => clip(id, 200)).join("\n")}\n`,
    ms: timedRows[0] ? Math.round((end - timedRows[0].start) * 10) / 10 : null,
    own: [...own],
    shared: [...grounds.difference(own)],
    open: isOpen ? { dueUntil: dueMs && end + dueMs } : undefined,
  };
  // The copy also frees the bodies that its strings were slices of.
  const copy: Summary = JSON.parse(redactJson(JSON.stringify(summary)));
  copy.ids = copy.ids.toLowerCase();
  return copy;
}

/** A long turn takes seconds to judge. Rows that came meanwhile were not seen, so that time does not make them overdue. */
export function asOf(summary: Summary, readAt: number): Summary {
  const dueUntil = summary.open?.dueUntil ?? 0;
  return dueUntil > readAt ? { ...summary, open: { dueUntil: dueUntil + Date.now() - readAt } } : summary;
}

/** Roughly, in bytes. */
export function sizeOf({ prompt, detail, ids, tools, own, shared }: Summary): number {
  return 400 + (prompt?.length ?? 0) + detail.length + ids.length + tools.length * 50 +
    (own.length + shared.length) * 8;
}

/** A model's reply that is already wrong needs no waiting for the server. */
function isSettled(stage: Diagnosis["stage"]): boolean {
  return stage !== null && STAGES.indexOf(stage) < STAGES.indexOf("dispatch");
}

function idsIn(row: Row): string[] {
  const body = row.wire === "model" && row.event !== "chat.completions" ? row.response?.body : undefined;
  return [...idsOf(row).map(({ value }) => value), ...body?.match(ITEM_ID)?.map(detached) ?? []];
}
