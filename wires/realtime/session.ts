import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { functionTools, toolChoiceOf } from "../request-parts.ts";
import type { Round } from "../round.ts";

const MAX_UNANSWERED = 100;

/** What a session or a single response is set to. A member that is absent changes nothing. */
export type Settings = Partial<Pick<Round, "model" | "tools" | "toolChoice"> & { instructions: string }>;

export interface Update {
  eventId: unknown;
  /** Counts the updates of this socket, from 1. */
  number: number;
  at: number;
  settings: Settings;
}

/** The settings of a Realtime session: those that the server confirmed, and those that were only sent. */
export class RealtimeSession {
  /** The server answers updates in order. */
  readonly unanswered: Update[] = [];
  sentCount = 0;

  constructor(public confirmed: Settings) {}

  send(event: JsonObject, at: number): void {
    const settings = settingsOf(event.session);
    this.unanswered.push({ eventId: event.event_id, number: ++this.sentCount, at, settings });
    if (this.unanswered.length > MAX_UNANSWERED) this.confirm({ type: "session.updated" });
  }

  /** The server's echo wins, since it may have dropped what it was sent. */
  confirm({ type, session }: JsonObject): void {
    const sent = type === "session.updated" ? this.unanswered.shift()?.settings : undefined;
    this.confirmed = { ...this.confirmed, ...sent, ...settingsOf(session) };
  }

  /** Takes back the update that an error refuses, if it refuses one. An `idle` socket has no other suspect. */
  refuse({ event_id: eventId, param, message }: JsonObject, idle: boolean): Update | undefined {
    let index = this.unanswered.findIndex((update) => eventId && update.eventId === eventId);
    const blamed = param ? /^(?:session|tool)/.test(asString(param) ?? "") : idle;
    if (!eventId && (blamed || /\bsession\.\w/.test(asString(message) ?? ""))) index = 0;
    return index === -1 ? undefined : this.unanswered.splice(index, 1)[0];
  }

  /** The settings after the first `count` updates, and whether the server has confirmed their tools. */
  after(count = this.sentCount): { settings: Settings; acknowledged: boolean } {
    const sent = this.unanswered.filter(({ number }) => number <= count).map(({ settings }) => settings);
    return {
      settings: Object.assign({}, this.confirmed, ...sent),
      acknowledged: !sent.some(({ tools, toolChoice }) => tools || toolChoice),
    };
  }
}

export function settingsOf(source: unknown): Settings {
  const { model, tools, tool_choice: choice, instructions } = asObject(source);
  const settings: Settings = {};
  if (typeof model === "string") settings.model = model;
  if (Array.isArray(tools)) settings.tools = functionTools(tools);
  if (choice) settings.toolChoice = toolChoiceOf(choice);
  if (typeof instructions === "string") settings.instructions = instructions;
  return settings;
}
