import { asObject, type JsonObject, spelled, tryParse } from "../../base/json.ts";
import type { Section } from "../../base/markdown-sections.ts";
import type { State } from "../../store/store.ts";
import { type Draft, limited } from "../../wires/draft.ts";
import type { Brain } from "../../wires/mock-api.ts";
import type { Round } from "../../wires/round.ts";
import type { Wire } from "../../wires/wire.ts";
import { decide, draftOf, type Intent } from "./decide.ts";
import { listModels, modelEntry, quirkOf } from "./models.ts";
import type { Script } from "./script.ts";
import { turnOf } from "./turn.ts";

export interface BrainSettings {
  name: string;
  state: State;
  corpus?: readonly Section[];
  script?: Script;
  /** The quirk of every model, whatever its name. */
  forced?: string;
  /** The word rules answer what a recording lacks, as they must once a drill has changed the course of a run. */
  improvises?: boolean;
  /** Fields for the request's row. */
  notes?: JsonObject;
  /** The request comes from the lab's own chat client. */
  isOwnClient?: boolean;
}

const KEPT_MS = 24 * 3_600_000;

/** Decides on a reply, and lets the quirk that the model's name asks for damage it. */
export function brainOf(
  { name, state, corpus, script: whole, forced, notes = {}, isOwnClient, improvises }: BrainSettings,
  wire: Wire,
  scope = "",
): Brain {
  return {
    replays: whole?.replay !== undefined && !improvises,
    list: () => listModels(name, wire),
    recall: (key) => state.get(`model:${scope}:${key}`),
    remember: async (key, value) => void await state.update(`model:${scope}:${key}`, () => value, KEPT_MS),
    find(id): ReturnType<Brain["find"]> {
      const quirk = quirkOf(forced ?? id, name, wire);
      return { ...modelEntry(id, quirk), quirk: quirk?.name };
    },
    async reply(asked, { parallel, json, stops = [], maxTokens, allowed }): Promise<Draft> {
      const quirk = quirkOf(forced ?? asked.model ?? name, name, wire);
      const seen = quirk?.request?.(asked) ?? asked;
      const round = allowed
        ? { ...seen, tools: seen.tools.filter((tool) => allowed.includes(tool.name)) }
        : seen;
      const script = whole && scriptFor(whole, round, isOwnClient);
      const options = { parallel, json, corpus, script };
      if (script?.replay && !(script.replies.length > 0 && decide(round, options).scripted)) {
        const { replayed } = await import("./replay/replay.ts");
        const draft = await replayed(script.replay, asked, { state, scope, notes, improvises });
        // A reply that was recorded under a quirk's name has its damage already.
        if (draft) return forced && quirk?.reply?.(intentOf(draft, round), round) || draft;
      }
      const intent = decide(round, options);
      return limited(quirk?.reply?.(intent, round) ?? draftOf(intent), stops, maxTokens);
    },
  };
}

/** A downloaded turn has a script for the lab's own client, which is not the agent that was recorded. */
function scriptFor(script: Script, { messages }: Round, isOwnClient = false): Script {
  if (script.replies.every(({ onlyFor }) => !onlyFor)) return script;
  const prompt = turnOf(messages).wholePrompt;
  const isItsTurn = isOwnClient &&
    script.replies.some(({ onlyFor, user = prompt }) => onlyFor && user === prompt);
  return isItsTurn || (isOwnClient && !script.replay)
    ? { ...script, replay: undefined }
    : { ...script, replies: script.replies.filter(({ onlyFor }) => !onlyFor) };
}

function intentOf({ text, calls }: Draft, { messages }: Round): Intent {
  return {
    text,
    calls: calls.map((call) => ({ ...call, arguments: asObject(tryParse(spelled(call.arguments))) })),
    fromResults: calls.length === 0 && messages.at(-1)?.role === "tool",
  };
}
