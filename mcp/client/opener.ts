import type { ConnectOptions, Target } from "./connection.ts";
import { openHttp } from "./http.ts";
import type { Link } from "./link.ts";
import { SseSession } from "./sse.ts";
import { openStdio } from "./stdio.ts";

export function opener(target: Target, options: ConnectOptions): () => Link {
  const { warn, listen } = options;
  if ("url" in target) return () => openEndpoint(new URL(target.url), target.transport, options);
  // A restarted server repeats itself.
  let last: string | undefined;
  return () => openStdio(target, (message) => message !== last && warn?.(last = message), listen?.());
}

function openEndpoint(url: URL, transport: "sse" | undefined, options: ConnectOptions): Link {
  const { fetch: network = fetch, capture, authorize, headers } = options;
  const hasOwnCredentials = new Headers(headers).has("authorization") || url.username !== "";
  const sse = transport && new SseSession(url, network, hasOwnCredentials);
  const send = sse?.fetch ?? network;
  const captured = capture?.(send) ?? send;
  const link = openHttp(url, authorize?.(url, captured) ?? captured, headers);
  const { end } = link;
  if (sse) link.end = (): Promise<void> => end().finally(() => sse.close());
  return link;
}
