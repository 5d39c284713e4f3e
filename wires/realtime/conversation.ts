import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { messageOf } from "../request-parts.ts";
import { itemMessage } from "../responses/items.ts";
import type { Message } from "../round.ts";

const MAX_MESSAGES = 500;

interface Entry {
  /** Absent until the server has given one. */
  id?: unknown;
  message: Message;
}

/** The newest items of a Realtime conversation. A transcript comes late, and is filled into its message. */
export class RealtimeConversation {
  #entries: Entry[] = [];

  get messages(): Message[] {
    return this.#entries.map(({ message }) => message);
  }

  /** Returns the message that the event adds, if it adds one. */
  read(event: JsonObject): Message | undefined {
    const item = asObject(event.item);
    switch (event.type) {
      case "conversation.item.create": {
        const message = itemMessage(item);
        return message && this.add(message, item.id);
      }
      case "conversation.item.created":
      case "conversation.item.added":
      case "conversation.item.done":
        return this.#readEcho(item);
      case "input_audio_buffer.committed":
        return this.#find(event.item_id) ? undefined : this.add(speech(""), event.item_id);
      case "conversation.item.input_audio_transcription.completed": {
        const text = asString(event.transcript) ?? "";
        const known = this.#find(event.item_id);
        if (!known) return this.add(speech(text), event.item_id);
        known.message.text = text;
        return undefined;
      }
      case "conversation.item.deleted":
        this.remove(this.#find(event.item_id)?.message);
    }
  }

  add(message: Message, id?: unknown): Message {
    if (this.#entries.push({ id, message }) > MAX_MESSAGES) this.#entries.shift();
    return message;
  }

  remove(message: Message | undefined): void {
    this.#entries = this.#entries.filter((entry) => entry.message !== message);
  }

  /** The server repeats each item. The model's own are taken from its response instead. */
  #readEcho(item: JsonObject): Message | undefined {
    const message = itemMessage(item);
    if (!message || message.role === "assistant") return undefined;
    const known = this.#find(item.id) ??
      this.#entries.find(({ id, message: sent }) =>
        id === undefined && sent.role === message.role && sent.text === message.text &&
        sent.callId === message.callId
      );
    if (!known) return this.add(message, item.id);
    known.id = item.id;
    known.message.text ||= message.text;
  }

  #find(id: unknown): Entry | undefined {
    return id === undefined ? undefined : this.#entries.findLast((entry) => entry.id === id);
  }
}

function speech(transcript: string): Message {
  return { ...messageOf("user", transcript), media: 1 };
}
