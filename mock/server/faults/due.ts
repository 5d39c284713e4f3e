import { seededRandom } from "../../../base/random.ts";
import type { Call } from "../../../mcp/call.ts";
import type { State } from "../../../store/store.ts";
import { contentIds } from "../content-id.ts";
import type { PlantedFault } from "./schema.ts";

export interface Planted {
  fault: PlantedFault;
  id: string;
}

const plantings = new WeakMap<readonly PlantedFault[], Planted[]>();

export function plant(faults: readonly PlantedFault[]): Planted[] {
  let planted = plantings.get(faults);
  if (!planted) {
    const idOf = contentIds();
    planted = faults.map((fault) => ({ fault, id: idOf(fault) }));
    plantings.set(faults, planted);
  }
  return planted;
}

/** Counts the request for each fault that aims at it, and gives those whose turn it is. */
export async function dueFaults(
  planted: Planted[],
  call: Pick<Call, "params" | "scope"> & { request: { method: string } },
  state: State,
): Promise<Planted[]> {
  const { request, params, scope } = call;
  // A request that brings answers to the server's questions goes on with a call that has been counted.
  const step = typeof params.requestState === "string" ? 0 : 1;
  const due: Planted[] = [];
  for (const entry of planted) {
    const { method = "tools/call", tool, call: nth, rate } = entry.fault;
    if (method !== request.method || (tool !== undefined && tool !== params.name)) continue;
    const always = nth === undefined && rate === undefined;
    const key = `mock:${scope}:fault:${entry.id}`;
    if (always || isDue(entry.fault, await state.update<number>(key, (count = 0) => count + step))) {
      due.push(entry);
    }
  }
  return due;
}

/** Users' tests hold which calls a seed picks, so what goes into the draw must never change. */
function isDue(
  { fault, tool, method, status, code, call, rate, seed = 1 }: PlantedFault,
  count: number,
): boolean {
  if (rate === undefined) return [call].flat().includes(count);
  // With the seed alone, two faults of one rate would pick the same calls, and the second would never show.
  const draw = [seed, fault, tool ?? method ?? "tools/call", status ?? code, count].join(":");
  return seededRandom(draw).next() < rate;
}
