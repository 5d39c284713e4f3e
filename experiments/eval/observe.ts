import { asObject, asString } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Tool } from "../../mcp/catalog.ts";
import type { ListedTool } from "../../mock/chat/offer.ts";
import type { ChatCall } from "../../mock/chat/types.ts";
import { CALL_TOOL, SEARCH_TOOL } from "../../tools/search/names.ts";
import { diagnoseEntries, numbered } from "../../diagnosis/diagnoser.ts";
import type { Diagnosis } from "../../diagnosis/diagnosis.ts";
import type { Row } from "../../trace/row.ts";
import type { Evidence, MadeCall } from "./evidence.ts";

const MAX_TEXT = 2000;

/** The calls of a turn as evidence. `hidden` holds the tools behind a search, where there is one. */
export function madeCalls(
  calls: (ChatCall & Pick<MadeCall, "round">)[],
  listed: readonly ListedTool[],
  hidden?: Tool[],
): MadeCall[] {
  return calls.filter(({ tool }) => !hidden || tool !== SEARCH_TOOL).map(
    ({ tool, arguments: args, outcome, round }) => {
      const inner = hidden && tool === CALL_TOOL ? asObject(args) : {};
      const name = asString(inner.name);
      const definition = name === undefined
        ? listed.find(({ name }) => name === tool)
        : hidden!.find(({ definition }) => definition.name === name)?.definition;
      return {
        name: clip(name ?? tool, MAX_TEXT),
        arguments: name === undefined ? args : inner.arguments ?? {},
        outcome,
        round,
        schema: definition && asObject(definition.inputSchema),
      };
    },
  );
}

/** The first stage that broke in the rows of one turn. */
export async function brokenIn(rows: Row[]): Promise<Evidence["broken"]> {
  for await (const { diagnosis } of diagnoseEntries(numbered(rows))) {
    const broken = brokenOf(diagnosis);
    if (broken) return broken;
  }
}

export function brokenOf({ verdict, stage, antipattern_id, detail }: Diagnosis): Evidence["broken"] {
  return verdict === "ANTIPATTERN" && stage ? { stage, antipattern_id, detail } : undefined;
}

export function keptAnswer(answer: string | null): string | null {
  return answer && clip(answer, MAX_TEXT);
}
