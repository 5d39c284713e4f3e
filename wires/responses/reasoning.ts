// A reasoning item and the item after it share an id that ends in a checksum, so any instance can check them unaided.
import { createHash } from "node:crypto";
import { mintId } from "../../base/ids.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";
import type { ResponsesRequest } from "./request-schema.ts";

/** These reason unless they are told not to. */
const REASONING_MODEL = /^(?:gpt-5(?:-(?:mini|nano|pro|codex|\d).*)?$|o\d)/;
const SUMMARY = "Checking whether a tool can answer this.";

/** A reply's items, behind a reasoning item where the provider would send one. `thought` is the model's own text. */
export function withReasoning(items: JsonObject[], request: ResponsesRequest, thought = ""): JsonObject[] {
  const { effort, summary } = request.reasoning ?? {};
  const reasons = effort ? effort !== "none" : Boolean(summary) || REASONING_MODEL.test(request.model);
  if (!reasons && !thought) return items;
  const random = mintId("");
  const shared = random + digest(random).slice(0, 8);
  const reasoning = {
    id: `rs_${shared}`,
    type: "reasoning",
    summary: summary ? [{ type: "summary_text", text: SUMMARY }] : [],
    ...thought && { content: [{ type: "reasoning_text", text: thought }] },
    encrypted_content: digest(shared),
  };
  const paired = (item: JsonObject): JsonObject => ({
    ...item,
    id: asString(item.id)?.replace(/_.*/, `_${shared}`),
  });
  return [reasoning, ...items.map((item, index) => index === 0 ? paired(item) : item)];
}

/** Refuses a history in which the mock's reasoning was dropped or changed. That of a real model passes. */
export function checkReasoning(items: JsonObject[], store: boolean): void {
  const ids = new Set(items.map(({ id }) => id));
  for (const item of items) {
    const [id, random, checksum] = /^[a-z]+_([\da-f]{24})([\da-f]{8})$/.exec(asString(item.id) ?? "") ?? [];
    if (!id || !digest(random!).startsWith(checksum!)) continue;
    const shared = random! + checksum;
    if (!ids.has(`rs_${shared}`)) {
      const subject = `Item '${id}' of type '${item.type ?? "message"}'`;
      throw new ApiError(
        `${subject} was provided without its required 'reasoning' item: 'rs_${shared}'.`,
        "input",
      );
    }
    if (item.type !== "reasoning") continue;
    if (!item.encrypted_content && !store) throw itemNotFound(id, store);
    if (item.encrypted_content && item.encrypted_content !== digest(shared)) {
      const message = `The encrypted content for item ${id} could not be verified.`;
      throw new ApiError(message, null, "invalid_encrypted_content");
    }
  }
}

export function itemNotFound(id: unknown, store: boolean): ApiError {
  const hint = " Items are not persisted when `store` is set to false. " +
    "Try again with `store` set to true, or remove this item from your input.";
  return new ApiError(`Item with id '${id}' not found.${store ? "" : hint}`, "input", null, 404);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
