import { asArray, asObject, type JsonObject, spelled } from "../../base/json.ts";
import { pieces } from "../draft.ts";
import { unstarted } from "./render.ts";

/** The member of a call that is streamed in pieces, and the name of its events. */
const STREAMED = new Map<unknown, [member: string, event: string]>([
  ["function_call", ["arguments", "response.function_call_arguments"]],
  ["custom_tool_call", ["input", "response.custom_tool_call_input"]],
]);

/** The stream that builds a finished response up, as server-sent events. */
export function responseEvents(response: JsonObject): string[] {
  const begun = unstarted(response, "in_progress");
  return [
    { type: "response.created", response: begun },
    { type: "response.in_progress", response: begun },
    ...asArray(response.output).map(asObject).flatMap(itemEvents),
    { type: `response.${response.status}`, response },
  ].map((event, index) =>
    `event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number: index })}\n\n`
  );
}

function itemEvents(item: JsonObject, index: number): JsonObject[] {
  const [member, name] = STREAMED.get(item.type) ?? [];
  const text = member && item[member];
  const opening = {
    ...item,
    ...item.status ? { status: "in_progress" } : {},
    ...item.content ? { content: [] } : {},
    ...item.summary ? { summary: [] } : {},
    ...typeof text === "string" && { [member!]: "" },
  };
  const inner = [
    ...asArray(item.summary).map(asObject).flatMap((part, at) =>
      partEvents(part, "response.reasoning_summary_part", "response.reasoning_summary_text", {
        summary_index: at,
      })
    ),
    ...asArray(item.content).map(asObject).flatMap((part, at) =>
      partEvents(part, "response.content_part", `response.${part.type}`, { content_index: at })
    ),
    ...typeof text === "string" ? textEvents(name!, text, { [member!]: text, name: item.name }) : [],
  ];
  return [
    { type: "response.output_item.added", output_index: index, item: opening },
    ...inner.map((event) => ({ ...event, item_id: item.id, output_index: index })),
    { type: "response.output_item.done", output_index: index, item },
  ];
}

function partEvents(part: JsonObject, partName: string, textName: string, place: JsonObject): JsonObject[] {
  const { text, logprobs } = part;
  return [
    { type: `${partName}.added`, part: { ...part, text: "" } },
    ...textEvents(textName, spelled(text), { text }).map((event) => ({ ...event, logprobs })),
    { type: `${partName}.done`, part },
  ].map((event) => ({ ...event, ...place }));
}

function textEvents(name: string, text: string, whole: JsonObject): JsonObject[] {
  return [...pieces(text).map((delta) => ({ type: `${name}.delta`, delta })), {
    type: `${name}.done`,
    ...whole,
  }];
}
