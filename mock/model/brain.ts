import type { Section } from "../../base/markdown-sections.ts";
import type { State } from "../../store/store.ts";
import { type Draft, limited } from "../../wires/draft.ts";
import type { Brain } from "../../wires/mock-api.ts";
import type { Wire } from "../../wires/wire.ts";
import { decide, draftOf } from "./decide.ts";
import { listModels, modelEntry, quirkOf } from "./models.ts";
import type { Script } from "./script.ts";

export interface BrainSettings {
  name: string;
  state: State;
  corpus?: readonly Section[];
  script?: Script;
  /** The quirk of every model, whatever its name. */
  forced?: string;
}

const KEPT_MS = 24 * 3_600_000;

/** Decides on a reply, and lets the quirk that the model's name asks for damage it. */
export function brainOf(
  { name, state, corpus, script, forced }: BrainSettings,
  wire: Wire,
  scope = "",
): Brain {
  return {
    list: () => listModels(name, wire),
    recall: (key) => state.get(`model:${scope}:${key}`),
    remember: async (key, value) => void await state.update(`model:${scope}:${key}`, () => value, KEPT_MS),
    find(id): ReturnType<Brain["find"]> {
      const quirk = quirkOf(forced ?? id, name, wire);
      return { ...modelEntry(id, quirk), quirk: quirk?.name };
    },
    reply(asked, { parallel, json, stops = [], maxTokens, allowed }): Draft {
      const quirk = quirkOf(forced ?? asked.model ?? name, name, wire);
      const seen = quirk?.request?.(asked) ?? asked;
      const round = allowed
        ? { ...seen, tools: seen.tools.filter((tool) => allowed.includes(tool.name)) }
        : seen;
      const intent = decide(round, { parallel, json, corpus, script });
      return limited(quirk?.reply?.(intent, round) ?? draftOf(intent), stops, maxTokens);
    },
  };
}
