import { asArray, type JsonObject } from "../base/json.ts";
import type { Call } from "./call.ts";
import type { Change } from "./catalog.ts";
import { optionalObject, type RpcNotification } from "./jsonrpc.ts";
import { META } from "./revisions.ts";
import type { Session, Sessions } from "./sessions.ts";

interface Listener {
  scope: string;
  hear(change: Change): void;
  /** The server is stopping. */
  stop?(): void;
}

const LISTS = ["tools", "prompts", "resources"] as const;

/** Carries changes of the catalog to the clients that listen, in the form of each one's revision. */
export class Changes {
  readonly #listeners = new Set<Listener>();
  #stopped = false;

  constructor(private readonly sessions: Sessions) {}

  /** With no scope, everyone hears it. */
  announce(change: Change, scope?: string): void {
    for (const listener of this.#listeners) {
      if (scope === undefined || scope === listener.scope) listener.hear(change);
    }
  }

  /** A session hears of every list, and of the resources that it subscribed to. Returns how to stop hearing. */
  watchSession(session: Session, scope: string, send: (message: RpcNotification) => void): () => void {
    return this.#add({
      scope,
      hear: (change) => {
        if ("list" in change) return send(notificationOf(change));
        this.sessions.stateOf(session).then(
          (state) => state.subscriptions?.includes(change.updated) && send(notificationOf(change)),
          () => "An ended session hears nothing.",
        );
      },
    });
  }

  /** `subscriptions/listen`, which is answered only when the server stops. */
  listen(call: Call, agreed: JsonObject = {}): Promise<JsonObject> {
    const asked = optionalObject(call.params, "notifications");
    const lists = LISTS.filter((list) => asked[`${list}ListChanged`] === true);
    const uris = asArray(asked.resourceSubscriptions).filter((uri) => typeof uri === "string");
    const _meta = { [META.subscription]: call.request.id };
    const notifications: JsonObject = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
    if (uris.length > 0) notifications.resourceSubscriptions = uris;
    call.notify("notifications/subscriptions/acknowledged", {
      _meta,
      notifications: { ...notifications, ...agreed },
    });
    if (this.#stopped) return Promise.resolve({ _meta });
    return new Promise((resolve) => {
      const remove = this.#add({
        scope: call.link.scope,
        stop: () => resolve({ _meta }),
        hear(change) {
          if (!("list" in change ? lists.includes(change.list) : uris.includes(change.updated))) return;
          const { method, params } = notificationOf(change);
          call.notify(method, { _meta, ...params });
        },
      });
      call.ended.then(remove);
    });
  }

  stop(): void {
    this.#stopped = true;
    for (const listener of this.#listeners) listener.stop?.();
  }

  #add(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

function notificationOf(change: Change): RpcNotification {
  return "list" in change
    ? { jsonrpc: "2.0", method: `notifications/${change.list}/list_changed` }
    : { jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri: change.updated } };
}
