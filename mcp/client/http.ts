import { spelled } from "../../base/json.ts";
import {
  type JSONRPCMessage,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { ConnectionError } from "./errors.ts";
import { type Fetch, labelOf } from "./http-faults.ts";
import { sealingFetch } from "./http-fetch.ts";
import { failure, type Link, requestId, within } from "./link.ts";

/** A server that has stopped answering must not hold up the end of a command. */
const FAREWELL_MS = 1500;

/** The SDK's Streamable HTTP transport, with a prompt error wherever that would wait for the timeout. */
export function openHttp(url: URL, fetch: Fetch, headers: HeadersInit | undefined): Link {
  const label = labelOf(url);
  const open = new Map<string, ConnectionError>();
  const notices = new Set<Promise<unknown>>();
  const fail = (id: string | number, error: ConnectionError): void => link.onmessage?.(failure(id, error));
  const inner = new StreamableHTTPClientTransport(withoutLogin(url), {
    requestInit: { headers: withLogin(url, headers) },
    fetch: sealingFetch(label, fetch, {
      fail,
      listens: () => link.listens === true,
      suspect: (id, error) => open.has(String(id)) && open.set(String(id), error),
    }),
  });
  inner.onmessage = (message: JSONRPCMessage): void => {
    if (!("method" in message)) open.delete(spelled(message.id));
    link.onmessage?.(message);
  };
  const started = inner.start();

  const link: Link = {
    label,
    hasPerRequestStream: true,
    start: () => started,
    close: () => Promise.resolve(),
    setProtocolVersion: (version) => inner.setProtocolVersion(version),
    silenceHint: (advice) => `Check the server's log${advice.moreTime}.`,
    async send(message, options) {
      const id = requestId(message);
      if (id !== undefined) open.set(String(id), cutShort(label));
      const onRequestStreamEnd = (): void => {
        const error = open.get(String(id));
        if (id !== undefined && error && open.delete(String(id))) fail(id, error);
      };
      const sending = inner.send(message, { ...options, onRequestStreamEnd });
      if (id === undefined) notices.add(sending);
      try {
        await sending;
      } catch (error) {
        open.delete(String(id));
        // The fetch beneath explains every other status itself.
        if (!(error instanceof SdkHttpError)) throw error;
        throw new ConnectionError("status", `${label} redirects in a loop. Check the proxy in front of it.`);
      } finally {
        notices.delete(sending);
      }
    },
    async end() {
      // A cancellation has to arrive while its session still exists.
      await within(FAREWELL_MS / 3, Promise.allSettled(notices));
      await within(FAREWELL_MS, inner.terminateSession().catch(() => {}));
      await inner.close();
      link.onclose?.();
    },
  };
  return link;
}

function cutShort(label: string): ConnectionError {
  return new ConnectionError(
    "reply",
    `${label} ended its event stream without an answer. Check the server's log, and any proxy's idle timeout.`,
  );
}

/** A `Request` cannot hold the login of a URL, so it travels as the header that it stands for. */
function withLogin(url: URL, given: HeadersInit | undefined): Headers {
  const headers = new Headers(given);
  if ((url.username || url.password) && !headers.has("authorization")) {
    const bytes = `${url.username}:${url.password}`
      .replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    headers.set("authorization", `Basic ${btoa(bytes)}`);
  }
  return headers;
}

function withoutLogin(url: URL): URL {
  return Object.assign(new URL(url), { username: "", password: "" });
}
