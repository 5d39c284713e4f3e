// An upstream writes addresses for a client that talks to it directly. These keep that client on the tap.
import type { IncomingMessage } from "node:http";
import type { Channel } from "./channel.ts";
import type { Passage } from "./relay.ts";
import type { Destination, Router } from "./router.ts";

interface Routed {
  router: Router;
  request: IncomingMessage;
  destination: Destination;
}

export function passageThrough(routed: Routed): Passage {
  return {
    request: routed.request,
    destination: routed.destination,
    mapLocation: (location) => mapLocation(location, routed),
    followEndpoint: (address, channel) => followEndpoint(address, channel, routed),
  };
}

/** A Location within the upstream as the same place on the tap. Any other stays as it is. */
function mapLocation(location: string, { router, request, destination }: Routed): string {
  const url = withinUpstream(location, destination);
  if (!url) return location;
  const target = router.targetFor(url, destination) + url.hash;
  const tap = tapOrigin(request);
  if (URL.parse(location, tap + request.url)?.href === tap + target) return location;
  const wasPath = !/^([a-z][\w+.-]*:|\/\/)/i.test(location);
  return wasPath && !target.startsWith("//") ? target : tap + target;
}

/** The `endpoint` event of the old SSE transport is not rewritten, so only a relative one leads to the tap. */
function followEndpoint(address: string, channel: Channel, { router, request, destination }: Routed): void {
  const tap = tapOrigin(request);
  const real = withinUpstream(address, destination);
  const seen = URL.parse(address, tap + request.url);
  if (!real || seen?.origin !== tap) return;
  const target = real.pathname + real.search;
  router.learnEndpoint(seen.pathname + seen.search, { ...destination, target, channel });
}

function withinUpstream(address: string, { upstream, target }: Destination): URL | undefined {
  const url = URL.parse(address, upstream.url.origin + target);
  return url?.origin === upstream.url.origin ? url : undefined;
}

/** The tap as this client reached it. */
function tapOrigin({ headers, socket }: IncomingMessage): string {
  const scheme = headers["x-forwarded-proto"] === "https" ? "https" : "http";
  return URL.parse(`${scheme}://${headers.host ?? ""}`)?.origin ?? `http://localhost:${socket.localPort}`;
}
