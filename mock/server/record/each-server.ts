import { asString, type JsonObject, without } from "../../../base/json.ts";
import type { Row } from "../../../trace/row.ts";
import { mayBeAboutTask } from "../../../trace/task-calls.ts";
import { isRecordable, Recording, type RecordOptions } from "./recording.ts";
import { replyOf } from "./replies.ts";
import { HANDSHAKES, serverInfoOf } from "./servers.ts";

export interface ServerRecording {
  /** The entry of `servers`, but for what the recording gives. */
  identity: JsonObject;
  recording: Recording;
}

interface Seen {
  recording: Recording;
  label?: string;
  url?: string;
}

/** A recording for each server of a trace. One goes by its name in the client's settings, its URL or its own name. */
export class EachServer {
  readonly #seen = new Map<string, Seen>();
  /** The name that the handshake of each stdio session gave. */
  readonly #names = new Map<string | undefined, string>();
  /** On the old SSE transport, the URL of the stream that announced each place to post to. */
  readonly #streams = new Map<string, string>();

  constructor(private readonly options: RecordOptions) {}

  add(row: Row): void {
    const url = addressOf(row.request?.url);
    const announced = row.request?.method === "GET" &&
      /^event: ?endpoint\r?\ndata: ?(\S+)/m.exec(row.response?.body ?? "");
    if (url && announced) this.#streams.set(addressOf(URL.parse(announced[1]!, url)?.href) ?? "", url);
    if (!isRecordable(row) && !mayBeAboutTask(row)) return;
    const session = row.debug?.session_id;
    const stated = HANDSHAKES.includes(row.event) && asString(serverInfoOf(replyOf(row).result).name);
    if (stated && !url) this.#names.set(session, stated);
    const key = row.server ?? url ?? this.#names.get(session) ?? "";
    if (!this.#seen.has(key)) {
      this.#seen.set(key, { recording: new Recording(this.options), label: row.server, url });
    }
    this.#seen.get(key)!.recording.add(row);
  }

  /** Those that the client had no name for come first, since the first is the one at LAB_MCP_URL. */
  end(): ServerRecording[] {
    const all = [...this.#seen.values()].filter(({ recording }) => {
      recording.end();
      const { tools, resources, prompts } = recording.counts();
      return tools + resources + prompts > 0 || recording.document().name !== undefined;
    }).sort((a, b) => Number(a.label !== undefined) - Number(b.label !== undefined));
    const taken = new Set(all.map(({ label }) => label));
    return all.map(({ recording, label, url }) => {
      if (label === undefined) {
        const own = asString(recording.document().name)?.replace(/[^\w.-]+/g, "-") || "server";
        for (let n = 1; taken.has(label); n++) label = n === 1 ? own : `${own}-${n}`;
        taken.add(label);
      }
      const stream = this.#streams.get(url ?? "");
      return { recording, identity: { label, url: stream ?? url, ...stream && { transport: "sse" } } };
    });
  }
}

export function entryOf({ identity, recording }: ServerRecording): JsonObject {
  return { ...identity, ...without(recording.document(), ["format", "recorded"]) };
}

/** Without a login, a final slash or the parameters that are secret or name a session. */
export function addressOf(given: string | undefined): string | undefined {
  const url = URL.parse(given ?? "");
  if (!url) return undefined;
  const kept = [...url.searchParams].filter(([name, value]) =>
    !/session|key|token|secret|auth|sig/i.test(name) && !value.includes("[REDACTED]")
  );
  return url.origin + url.pathname.replace(/\/$/, "") +
    (kept.length > 0 ? `?${new URLSearchParams(kept)}` : "");
}
