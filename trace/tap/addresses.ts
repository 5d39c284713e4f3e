// An upstream writes addresses for a client that talks to it directly. These keep that client on the tap.
import type { IncomingMessage } from "node:http";
import type { Channel } from "./channel.ts";
import type { LoginRoutes } from "./login/routes.ts";
import type { Passage } from "./relay.ts";
import type { Destination, Router } from "./router.ts";

interface Routed {
  router: Router;
  logins: LoginRoutes;
  request: IncomingMessage;
  destination: Destination;
}

export function passageThrough(routed: Routed): Passage {
  const { request, destination, logins } = routed;
  let endpoint: string | undefined;
  // Mapped once, since mapping opens a route that `followEndpoint` then completes.
  const mapEndpoint = (address: string): string =>
    URL.canParse(address) ? endpoint ??= mapLocation(address, routed) : address;
  return {
    request,
    destination,
    mapLocation: (location) => mapLocation(location, routed),
    mapChallenge: (challenge) => logins.challenge(challenge, destination, tapOrigin(request)),
    mapEndpoint: destination.upstream.wire === "mcp" ? mapEndpoint : undefined,
    followEndpoint: (address, channel) => followEndpoint(address, mapEndpoint(address), channel, routed),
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

/** Opens the route for the `endpoint` event of the old SSE transport. `shown` is the address as the client gets it. */
function followEndpoint(
  address: string,
  shown: string,
  channel: Channel,
  { router, request, destination }: Routed,
): void {
  const tap = tapOrigin(request);
  const real = withinUpstream(address, destination);
  const seen = URL.parse(shown, tap + request.url);
  if (!real || seen?.origin !== tap) return;
  const target = real.pathname + real.search;
  router.learnEndpoint(seen.pathname + seen.search, { ...destination, target, channel });
}

function withinUpstream(address: string, { upstream, target }: Destination): URL | undefined {
  const url = URL.parse(address, upstream.url.origin + target);
  return url?.origin === upstream.url.origin ? url : undefined;
}

/** The tap as this client reached it. */
export function tapOrigin({ headers, socket }: IncomingMessage): string {
  const scheme = headers["x-forwarded-proto"] === "https" ? "https" : "http";
  return URL.parse(`${scheme}://${headers.host ?? ""}`)?.origin ?? `http://localhost:${socket.localPort}`;
}
