import type { JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import { LOG_LEVELS } from "../catalog.ts";
import { invalidParams } from "../jsonrpc.ts";
import { taskCapabilities } from "../tasks/protocol.ts";

/** The transport has opened the session by now, since it is the one to hand out the id. */
export function initialize(call: Call): JsonObject {
  return { protocolVersion: call.revision, serverInfo: call.server.served.info, ...offer(call) };
}

export function discover(call: Call): JsonObject {
  return { supportedVersions: call.server.settings.revisions.toReversed(), ...offer(call) };
}

/** Every kind of list is always declared, since a reloaded catalog may gain one in the middle of a session. */
function offer({ revision, server }: Call): JsonObject {
  return {
    capabilities: {
      tools: { listChanged: true },
      prompts: { listChanged: true },
      resources: { listChanged: true, subscribe: true },
      logging: {},
      completions: revision === "2024-11-05" ? undefined : {},
      ...server.served.hasTasks && taskCapabilities(revision),
    },
    instructions: server.served.catalog.server?.instructions,
  };
}

export async function setLogLevel({ params, peer, server }: Call): Promise<JsonObject> {
  const logLevel = LOG_LEVELS.find((level) => level === params.level);
  if (!logLevel) {
    throw invalidParams(`"level" is ${quote(params.level)}: expected one of ${LOG_LEVELS.join(", ")}.`);
  }
  await server.sessions.update(peer.session!, () => ({ logLevel }));
  return {};
}
