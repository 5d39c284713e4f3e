import type { IncomingMessage } from "node:http";
import { apiPathOf } from "../../wires/serving.ts";
import { WIRES } from "../../wires/wires.ts";
import { isWebSocket } from "../tap/dial.ts";
import { headOf } from "../tap/node-server.ts";
import { type Destination, split } from "../tap/router.ts";

/** What clients ask of a model's host beside replies: its models, a count of tokens, a reply that was queued. */
const OTHER_ROUTE =
  /\/v\d\w*\/(?:models|messages\/count_tokens|responses\/(?:input_tokens|resp_\w+)|models\/[^/]+:countTokens)$/;

/** The mock model's place for a request to a model. `mock` is its origin. */
export function toMockModel(
  request: IncomingMessage,
  { target }: Destination,
  mock: string,
): Destination | undefined {
  const [path, query] = split(target);
  const asksReply = request.method === "POST" || isWebSocket(request);
  const wire = asksReply ? WIRES.find((wire) => wire.path.test(path)) : undefined;
  if (!wire && !OTHER_ROUTE.test(path)) return undefined;
  const { headers } = headOf(request);
  // Some hosts have an API's path below one of their own, with no version.
  const own = [apiPathOf({ url: mock + path, headers }), `/v1${wire?.address?.suffix.exec(path)?.[0] ?? ""}`]
    .find((own) => WIRES.some((wire) => wire.mock?.serves(own, headers, mock + own + query)));
  return own
    ? { upstream: { wire: "model", url: new URL(mock), mount: "" }, target: own + query }
    : undefined;
}
