import { parseCaptured } from "../../base/captured.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { itemize } from "../../base/list-items.ts";
import { decodeReply } from "../reply-parts.ts";
import type { StoredHistory } from "../wire.ts";
import { inputItems } from "./decode.ts";
import { ResponseOutput } from "./output.ts";

/** Puts back into captured requests what they leave with the provider: earlier responses, and items by reference. */
export function capturedHistory(): StoredHistory {
  const items = new Map<unknown, JsonObject>();
  const histories = new Map<unknown, JsonObject[]>();
  return (request, response) => {
    // The histories then share the items that they repeat.
    const body = itemize(request.body ?? "")?.value ?? asObject(parseCaptured(request.body));
    const conversation = asObject(body.conversation).id ?? body.conversation;
    const earlier = histories.get(body.previous_response_id ?? conversation);
    const own = inputItems(body).map((item) =>
      item.type === "item_reference" || !(item.type || item.role) ? items.get(item.id) ?? item : item
    );
    const input = [...earlier ?? [], ...own];
    const output = new ResponseOutput();
    const reply = decodeReply(response, (events, reply) => {
      for (const event of events) Array.isArray(event.output) ? output.addWhole(event) : output.add(event);
      output.fill(reply);
    });
    for (const item of output.items) if (item.id) items.set(item.id, item);
    for (const key of reply?.finish && reply.finish !== "queued" ? [reply.id, conversation] : []) {
      if (key) histories.set(key, [...input, ...output.items]);
    }
    const resolved = earlier && { previous_response_id: undefined, conversation: undefined };
    return { ...request, body: JSON.stringify({ ...body, ...resolved, input }) };
  };
}
