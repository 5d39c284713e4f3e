import type { JsonObject } from "../../../base/json.ts";
import { sleep } from "../../../base/sleep.ts";
import type { Call } from "../../../mcp/call.ts";
import type { Awaitable } from "../../../mcp/catalog.ts";
import type { Interceptor } from "../../../mcp/damage.ts";
import { resolveChat } from "../../../mcp/methods/tools.ts";
import type { State } from "../../../store/store.ts";
import { Overrides } from "../overrides.ts";
import { ChangedTools, type ToolMaker } from "./changed-tools.ts";
import { dueFaults, plant, type Planted } from "./due.ts";
import { type Effect, EFFECTS } from "./effects.ts";
import { isOAuthFault } from "./kinds.ts";
import type { PlantedFault } from "./schema.ts";

const DEFAULT_DELAY_MS = 1000;

/**
 * Puts the faults of a scope in the way of its requests. Every delay and change of tools that is due takes place, and
 * then the first of the other faults.
 */
export function faultInterceptor(
  inFiles: () => readonly PlantedFault[],
  state: State,
  makeTool: ToolMaker,
): Interceptor {
  const changedTools = new ChangedTools(state, makeTool);
  const overrides = new Overrides<PlantedFault>(state, "faults");
  return async (call, answer) => {
    const added = await overrides.list(call.scope);
    if (added.length === 0 && inFiles().length === 0) return await answer();
    const planted = [...plant(added), ...plant(inFiles())].filter(({ fault }) => !isOAuthFault(fault.fault));
    const due = await dueFaults(planted, call, state);
    await changedTools.apply(planted, due, call);
    return await (due.length === 0 ? answer() : suffer(due, call, answer));
  };
}

async function suffer(due: Planted[], call: Call, answer: () => Awaitable<JsonObject>): Promise<JsonObject> {
  const faults = due.map(({ fault }) => fault);
  const effects: Partial<Record<PlantedFault["fault"], Effect>> = EFFECTS;
  const main = faults.find(({ fault }) => effects[fault]) ??
    faults.find(({ fault }) => fault === "changedTools") ?? faults[0]!;
  const effect = effects[main.fault];
  call.notes.fault = main.fault;
  if (call.request.method === "tools/call") call.chat = await resolveChat(call);
  call.signal.throwIfAborted();
  // Named before any delay, so that the transport does not begin a response that it could no longer damage.
  call.damage = effect?.damage?.(main);
  if (call.damage?.kind === "silence" && call.link.gone) call.abort();
  for (const { fault, ms = DEFAULT_DELAY_MS } of faults) if (fault === "delay") await sleep(ms, call.signal);
  return await (effect ? effect.answer(main, call, answer) : answer());
}
