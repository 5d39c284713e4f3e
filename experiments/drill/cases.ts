import { UserError } from "../../base/errors.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { quirksOn } from "../../mock/model/models.ts";
import { QUIRKS } from "../../mock/model/quirks.ts";
import { FAULT_KINDS, type FaultName } from "../../mock/server/faults/kinds.ts";
import type { PlantedFault } from "../../mock/server/faults/schema.ts";
import { WIRES } from "../../wires/wires.ts";
import type { DrillRun } from "./run.ts";

/** One thing that goes wrong. */
export interface DrillCase {
  name: string;
  kind: "quirk" | "fault";
  description: string;
  faults: PlantedFault[];
}

/** A server that is down before any call. These last, since a client that is refused one handshake tries the other. */
const SERVER_CASES: DrillCase[] = [
  {
    name: "handshake-fails",
    kind: "fault",
    description: "Answers each handshake with HTTP 503",
    faults: ["server/discover", "initialize"].map((method) => ({ fault: "httpStatus", method })),
  },
  {
    name: "list-fails",
    kind: "fault",
    description: "Answers each tools/list with a JSON-RPC error",
    faults: [{ fault: "rpcError", method: "tools/list" }],
  },
];

/** What can bite on a program that ran like this. Faults come first, since some of them take the whole time limit. */
export function casesFor({ rows, quirks }: DrillRun): DrillCase[] {
  const calls = rows.filter(({ event }) => event === "tools/call");
  const at = calls.findIndex(({ outcome }) => outcome !== "error");
  const tool = calls[at]?.tool;
  // One call meets the fault, so that a client that tries again can recover.
  const call = calls.slice(0, at + 1).filter((row) => row.tool === tool).length;
  const onCall = Object.entries(tool === undefined ? {} : FAULT_KINDS).map((
    [name, { description }],
  ): DrillCase => (
    { name, kind: "fault", description, faults: [{ fault: name as FaultName, tool, call }] }
  ));
  const onServer = SERVER_CASES.filter(({ faults }) =>
    faults.some(({ method }) => rows.some(({ event }) => event === method))
  );
  const order = caseNames();
  const onModel = quirks.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name))
    .map(({ name, description }): DrillCase => ({ name, kind: "quirk", description, faults: [] }));
  return [...onCall, ...onServer, ...onModel];
}

/** Whether the planted failure took place. */
export function hasFired({ name, kind, faults }: DrillCase, { rows, quirks }: DrillRun): boolean {
  if (kind === "quirk") return quirks.some((quirk) => quirk.name === name);
  return faults.some(({ fault, method = "tools/call" }) =>
    rows.some((row) => row.fault === fault && (row.awaiting ?? row.event) === method)
  );
}

export function checkCaseNames(names: string[]): void {
  const known = caseNames();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new UserError(
    `There is no quirk or fault ${quote(unknown)}.${didYouMean(unknown, known)} They are: ${
      known.join(", ")
    }.`,
  );
}

export function caseNames(): string[] {
  const others = [...SERVER_CASES, ...QUIRKS, ...WIRES.flatMap(quirksOn)].map(({ name }) => name);
  return [...new Set([...Object.keys(FAULT_KINDS), ...others])];
}
