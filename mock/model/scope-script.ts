import type { State } from "../../store/store.ts";
import type { PlantedFault } from "../server/faults/schema.ts";
import type { Mock } from "../server/mock.ts";
import { Overrides } from "../server/overrides.ts";
import type { Rule } from "../server/rules/schema.ts";
import type { ScriptedReply } from "./script-schema.ts";
import type { Script } from "./script.ts";

/** The replies that a test added to a scope, and then those of the mock files. */
export async function scriptOf(
  state: State,
  scope: string,
  tools: Script["tools"],
  mock?: Pick<Mock, "model" | "rules" | "faults" | "conversations" | "tools">,
): Promise<Script> {
  const replies = [...await new Overrides<ScriptedReply>(state, "model").list(scope), ...mock?.model ?? []];
  const replay = mock?.conversations.length
    ? {
      conversations: mock.conversations,
      mockedTools: mock.tools.map(({ definition }) => definition.name),
      folder: Deno.cwd(),
    }
    : undefined;
  if (replies.every(({ error }) => error === undefined)) return { replies, tools, replay };
  const [rules, faults] = await Promise.all([
    new Overrides<Rule>(state, "rules").list(scope),
    new Overrides<PlantedFault>(state, "faults").list(scope),
  ]);
  const errors = [
    ...[...rules, ...mock?.rules ?? []].map(({ error, rpcError }) => error ?? rpcError?.message),
    ...[...faults, ...mock?.faults ?? []].map(({ message }) => message),
  ];
  return { replies, tools, replay, errors: errors.flatMap((text) => text || []) };
}
