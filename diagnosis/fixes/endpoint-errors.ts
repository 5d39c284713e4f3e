// The fix that a model endpoint's own error points to.
import { cite, listOf } from "../finding.ts";
import type { OfferedTool } from "../../wires/round.ts";
import type { ModelExchange } from "../turns/exchanges.ts";
import { secondsOf, waitedFor } from "../turns/timed-row.ts";
import { tailOf } from "../turns/turn.ts";

/** The first that matches wins. */
const BY_MESSAGE: [RegExp, string][] = [
  [
    /thought[_ ]?signature/i,
    "Have the client send each call back with the thought signature that came with it, unchanged and on the same part.",
  ],
  [
    /signature.{0,40}thinking|thinking.{0,80}(?:signature|cannot be modified)/i,
    "Have the client send the thinking block back unchanged, with its signature, to the model that wrote it. Or turn thinking off.",
  ],
  [
    /redacted_thinking|thinking.? block/i,
    "Have the client send the thinking block back, with its signature, before the call in the assistant's message. Or turn thinking off.",
  ],
  [
    /without its required following item/i,
    "Have the client send each reasoning item back together with the call or message that followed it.",
  ],
  [
    /required \W?reasoning\W? item/i,
    "Have the client send the reasoning item back before the call that it came with, or go on with previous_response_id.",
  ],
  [
    /items are not persisted|item with id .{0,100}not found|previous.response.{0,100}not.found/i,
    'The endpoint does not hold what the request refers to. Set store: true, or send whole items back, with include: ["reasoning.encrypted_content"].',
  ],
  [
    /(?:missing|must|required).{0,60}reasoning_(?:content|details)|reasoning_(?:content|details).{0,80}(?:missing|must be passed|required)/i,
    "Have the client send the assistant's message back with the reasoning field that it came with. Or turn thinking off.",
  ],
  [
    /tool.call.id.{0,80}(?:length|must be a-z)|(?:call_id|tool_use\.id|tool_calls\W+\d+\W+id).{0,60}(?:too long|pattern)/i,
    "Have the client send back the call ids that this model gave, or rewrite other ids to the form that the error states.",
  ],
  [
    /no tool output found|must be followed by tool messages|without .?tool_result|number of function response parts/i,
    "Have the client send one result for every call in the history, straight after it, also for a call that failed or was interrupted.",
  ],
  [
    /roles must alternate|(?:unexpected|unknown|unsupported|invalid) role/i,
    "Send the results straight after the calls, with no other message between. If they are, use a model or chat template that takes tool messages.",
  ],
  [
    /extraneous key \W?tool_?(?:result|use)/i,
    "This model does not take calls and results in its history. Choose one that supports tool use.",
  ],
  [
    /content.{0,80}(?:(?:must|should) be|expected) (?:an? )?(?:valid )?string|content.{0,40}string is (?:expected|required)/i,
    "Have the client send each message's content as one string, and not as a list of parts or null.",
  ],
  [
    /(?:unsupported|unknown|unrecognized|unexpected) (?:request )?(?:parameter|argument|field)|extra inputs are not permitted|extraneous key/i,
    "Have the client leave out the field that the error names, or use the one that it offers in its place.",
  ],
  [
    /insufficient.(?:quota|credits|balance)|credit balance|exceeded your current quota/i,
    "Check the account's quota and billing with the provider.",
  ],
  [
    /(?:invalid|incorrect).{0,10}api.key|api.key.{0,10}(?:not valid|invalid)/i,
    "Give the client a valid key for this endpoint.",
  ],
  [
    /model.not.found|(?:unknown|invalid|no such) model|model\b.{0,100}(?:not found|does not exist)/i,
    "Set the model's name to one that this endpoint lists, and that the key may use.",
  ],
];

const ABOUT_MEDIA = /image|audio|video|document|\bfile|mime|media|\bURL\b/i;

/** `said` is the error's code, parameter and message. */
export function fixForRefusal(exchange: ModelExchange, said: string, status = 0): string | undefined {
  if (waitedFor(exchange)) {
    return `The client gave up on the model after ${
      secondsOf(exchange)
    }. Raise its timeout for the model, or use a quicker one.`;
  }
  if (exchange.row.cut === "unreachable") return "Start the model server, and check its URL.";
  const retryAfter = exchange.row.response?.headers?.["retry-after"];
  const retry = `Have the client wait${
    retryAfter ? ` as Retry-After says (${cite(retryAfter, 40)})` : ""
  } and try again`;
  if (status === 429 && retryAfter) return `${retry}, or send fewer requests.`;
  const stated = BY_MESSAGE.find(([pattern]) => pattern.test(said));
  if (stated) return stated[1];
  const hasMedia = tailOf(exchange.round.messages).after.some(({ media }) => media > 0);
  if (status === 400 && hasMedia && ABOUT_MEDIA.test(said)) {
    return "The endpoint did not take an image or file in the request. Send it inline, in a type that this model takes, or send its content as text.";
  }
  if (status === 401) return "Give the client a valid key for this endpoint.";
  if (status === 403) return "Use a key that may call this model, from where the client runs.";
  if (status === 404) {
    return "Check the model's name, the base URL, and that the endpoint serves the API that the client speaks.";
  }
  if (status === 429) return `${retry}, or send fewer requests.`;
  if (status >= 500 || /overloaded/i.test(said)) {
    return `${retry}. If the error stays, read the model server's log or the provider's status.`;
  }
}

/** Where a repeated name is the same tool again, renaming it would not help. */
export function fixForCopies(tools: readonly OfferedTool[]): string | undefined {
  const byText = Map.groupBy(tools, (tool) => JSON.stringify(tool));
  const copied = [...byText.values()].filter((same) => same.length > 1).map(([tool]) => tool!.name);
  if (copied.length === 0) return;
  return `The request has identical copies of ${listOf(copied, 3)}. ` +
    "Have the client replace a server's tools when it reconnects or lists again, and check that the server is not set up twice. Until then, restart the client.";
}
