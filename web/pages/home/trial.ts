import { UserError } from "../../../base/errors.ts";
import type { ToolDefinition } from "../../../mcp/catalog.ts";
import type { State } from "../../../store/store.ts";
import { PAGE_ADVICE as advice } from "../advice.ts";
import { endpointOf, type Lab, tracePath, type Visitor } from "../lab.ts";
import { argumentsOf, fieldsOf } from "./fields.ts";
import { resultText } from "./result-text.ts";

/** A tool's form as it was filled in, and what came of it. */
export interface Trial {
  tool: string;
  fields: [name: string, text: string][];
  /** Absent where nothing was sent. */
  trace?: string;
  /** Absent in a draft. */
  outcome?: { kind: "result" | "error" | "none"; text: string };
}

const KEPT_MS = 60 * 60 * 1000;

export async function tryTool(
  lab: Lab,
  visitor: Visitor,
  { name: tool, inputSchema }: ToolDefinition,
  form: Map<string, string>,
  chatId: string,
): Promise<Trial> {
  const { connect } = await import("../../../mcp/client/connect.ts");
  const { watchRows } = await import("../own-rows.ts");
  const { url, fetch } = endpointOf(lab, visitor, "/mcp");
  let judge: ReturnType<typeof watchRows> | undefined;
  let outcome: Trial["outcome"];
  try {
    const args = argumentsOf(fieldsOf(inputSchema), form);
    judge = watchRows(lab.store.rows, visitor.scope, chatId);
    const connection = await connect({ url }, { fetch, advice, headers: { "x-chat-id": chatId } });
    const result = await connection.callTool(tool, args, { chat_id: chatId, source: "direct" })
      .finally(() => connection.close());
    outcome = { kind: result.isError ? "error" : "result", text: resultText(result) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    outcome = { kind: "none", text: error.message };
  }
  const trace = judge && tracePath(visitor.scope, chatId, (await judge())?.row);
  return { tool, fields: [...form], trace, outcome };
}

export function readTrial(state: State, scope: string, chatId: string): Promise<Trial | undefined> {
  return state.get<Trial>(keyOf(scope, chatId));
}

export async function keepTrial(state: State, scope: string, chatId: string, trial: Trial): Promise<void> {
  await state.update<Trial>(keyOf(scope, chatId), () => trial, KEPT_MS);
}

/** Beside the scope's scenario, so that a reset forgets it too. */
function keyOf(scope: string, chatId: string): string {
  return `mock:${scope}:trial:${chatId}`;
}
