import { plural } from "../../base/text.ts";
import type { Diagnosis } from "../../diagnosis/diagnosis.ts";
import type { SeenCall } from "./calls.ts";
import { delivery } from "./delivery.ts";
import type { Expectation, KindName } from "./schema.ts";
import { Sample, Search, showCall, showFound, showWanted, type Wanted } from "./search.ts";

/** One expectation while the calls go by. It holds a bounded part of them. */
export interface Check {
  /** The expectation in words. */
  name: string;
  see(call: SeenCall): void;
  /** For a check that needs both wires. */
  seeTurn?(turn: Diagnosis): void;
  end(): Outcome;
}

export interface Outcome {
  holds: boolean;
  /** No further call could change it, so it stands even where rows are missing. */
  settled: boolean;
  /** Why it does not hold. */
  details: string[];
}

/** How each kind of expectation is checked. */
export const KINDS: Record<KindName, (expectation: Expectation) => Check> = {
  called(expectation) {
    const { called, times, atLeast, atMost } = expectation;
    const least = times ?? atLeast ?? (atMost === undefined ? 1 : 0);
    return counting({ ...expectation, tool: called! }, least, times ?? atMost ?? Infinity);
  },
  notCalled: (expectation) => counting({ ...expectation, tool: expectation.notCalled! }, 0, 0),
  delivered: (expectation) => delivery({ ...expectation, tool: expectation.delivered! }),
  order: ({ order }) => ordering(order!.map((step) => typeof step === "string" ? { tool: step } : step)),
  noMisses,
};

function counting(wanted: Wanted, least: number, most: number): Check {
  const search = new Search(wanted);
  return {
    name: `${showWanted(wanted)} ${howOften(least, most)}`,
    see: (call) => void search.see(call),
    end() {
      const { count } = search.found;
      if (count < least) {
        return { holds: false, settled: false, details: [...showFound(search), ...search.nearest()] };
      }
      if (count > most) return { holds: false, settled: true, details: showFound(search) };
      return { holds: true, settled: most === Infinity, details: [] };
    },
  };
}

function howOften(least: number, most: number): string {
  if (most === 0) return "is not called";
  if (least === most) return `is called ${plural(most, "time")}`;
  if (most === Infinity) return least === 1 ? "is called" : `is called at least ${plural(least, "time")}`;
  return `is called ${least === 0 ? "at most" : `${least} to`} ${plural(most, "time")}`;
}

function ordering(steps: Wanted[]): Check {
  const searches = steps.map((step) => new Search(step));
  let reached = 0;
  let last: SeenCall | undefined;
  return {
    name: steps.map(showWanted).join(", then "),
    see(call) {
      const fits = searches.map((search) => search.see(call));
      if (fits[reached]) [reached, last] = [reached + 1, call];
    },
    end() {
      const stuck = searches[reached];
      if (!stuck) return { holds: true, settled: true, details: [] };
      const step = `Step ${reached + 1}, ${showWanted(stuck.wanted)},`;
      const problem = last ? `${step} did not come after ${showCall(last)}.` : `${step} never came.`;
      const early = stuck.found.count > 0 ? ["It came only up to then:", ...stuck.found.indented()] : [];
      return { holds: false, settled: false, details: [problem, ...early, ...stuck.nearest()] };
    },
  };
}

function noMisses(): Check {
  const misses = new Sample();
  return {
    name: "no call misses",
    see(call) {
      if (call.miss !== undefined) misses.add(`${showCall(call)}: ${call.miss}`);
    },
    end() {
      if (misses.count === 0) return { holds: true, settled: false, details: [] };
      const details = [`${plural(misses.count, "call")} missed:`, ...misses.indented()];
      return { holds: false, settled: true, details };
    },
  };
}
