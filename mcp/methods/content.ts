import type { JsonObject } from "../../base/json.ts";
import type { Revision } from "../revisions.ts";

/** A client rejects a whole result for one block of a kind that its revision lacks, so such a block becomes text. */
export function blockFor(revision: Revision, block: JsonObject): JsonObject {
  if (block.type === "audio" && revision < "2025-03-26") {
    return { type: "text", text: `[${block.mimeType} audio, which revision ${revision} cannot carry]` };
  }
  if (block.type === "resource_link" && revision < "2025-06-18") {
    return { type: "text", text: `${block.name}: ${block.uri}` };
  }
  return block;
}
