import type { Finding } from "../finding.ts";
import { plainText } from "../signs/coverage.ts";
import { garblingIn } from "../signs/garbled-text.ts";
import { ROUNDING_FIX, roundingIn } from "../signs/rounded-numbers.ts";
import type { Sent } from "../turns/turn.ts";

/** In "Error executing tool x: file not found", what is missing is not the tool. */
export function saysUnknownTool({ row }: Sent): boolean {
  return /(?:unknown|no such|invalid) tool|tool\b:?(?:(?!: ).){0,140}\b(?:not found|does not exist|not available|not listed|disabled)/i
    .test(row.error ?? "");
}

/** The words in which the SDKs refuse arguments. */
export function refusesArguments({ row }: Sent): boolean {
  return /invalid (?:arguments|params|parameters)|input validation error|validation errors? for (?:\w+Arguments|call\[)|validating "arguments"|missing required (?:argument|parameter)/i
    .test(row.error?.slice(0, 300) ?? "");
}

export function fixForError(sent: Sent): string | undefined {
  const rounding = roundingIn(sent.row.request?.body ?? "", sent.row.error ?? "");
  if (rounding) return `In the server, ${rounding}. ${ROUNDING_FIX}`;
  if (saysUnknownTool(sent)) return "Call the tool by a name that the server lists.";
  if (!refusesArguments(sent)) return;
  return "The server refused the arguments. Correct them as its error says, and state that rule in the tool's inputSchema.";
}

/** A reply that quotes an argument shows how the server read it. */
export function garbled({ row, reply, place }: Sent): Finding | undefined {
  const garbling = garblingIn(plainText(row.arguments), plainText(reply?.result ?? reply?.error));
  if (!garbling) return;
  return { id: "TEXT_GARBLED", detail: `In the reply of ${row.tool}, ${garbling}.`, places: [place] };
}
