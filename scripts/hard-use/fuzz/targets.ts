import { CONNECTION_TARGETS } from "./connections.ts";
import { FILE_TARGETS } from "./files.ts";
import { API_READERS, API_ROUTES } from "./model-apis.ts";
import { REQUEST_TARGETS } from "./requests.ts";
import { SAVED_FILE_TARGETS, SETTINGS_TARGET } from "./saved-files.ts";
import { SOCKET_TARGETS } from "./sockets.ts";
import type { Target } from "./target.ts";
import { TEXT_TARGETS } from "./texts.ts";

function weighted(targets: Record<string, Target>, weight: number): [string, [Target, number]][] {
  return Object.entries(targets).map(([name, target]) => [name, [target, weight]]);
}

/** Each target, and how many cases it gets in a round. The cheap ones get more. */
export const TARGETS: Map<string, [target: Target, weight: number]> = new Map([
  ...weighted(REQUEST_TARGETS, 5),
  ...weighted({ ...API_ROUTES, ...CONNECTION_TARGETS }, 1),
  ...weighted({ ...API_READERS, "client-settings": SETTINGS_TARGET }, 5),
  ...weighted(TEXT_TARGETS, 20),
  ...weighted({ ...FILE_TARGETS, ...SAVED_FILE_TARGETS }, 1),
  ...weighted(SOCKET_TARGETS, 1),
]);

/** These must be caught, which shows that the fuzzer can fail. */
export const PLANTED: Record<string, Target> = {
  "planted-throw": (given) => JSON.parse(given.text(['{"a":[1]}'])).a.map(String),
  "planted-500": (given) => given.read(new Response("", { status: 500 })),
  "planted-trace": () => console.error(new Error("Printed").stack),
  "planted-exit": () => Deno.exit(3),
  "planted-hang"() {
    while (true);
  },
};
