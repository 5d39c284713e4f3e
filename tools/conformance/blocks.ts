import type { JsonObject } from "../../base/json.ts";

/** One red pixel. */
export const IMAGE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
};

/** Two samples of silence. */
export const AUDIO = {
  type: "audio",
  mimeType: "audio/wav",
  data: "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQQAAAAAAAAA",
};

export function textBlock(text: string): JsonObject {
  return { type: "text", text };
}

export function resourceBlock(uri: string, text: string, mimeType = "text/plain"): JsonObject {
  return { type: "resource", resource: { uri, mimeType, text } };
}
