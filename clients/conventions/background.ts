import type { Round } from "../../wires/round.ts";

const KEEPS_MEMORY = /^.{0,120}\bmemory (?:extraction|consolidation|dream|selection)\b.{0,20}agent\b/i;
const SUGGESTS_PROMPT = /^\[SUGGESTION MODE\b/;

/** A job that a coding agent runs beside the user's turn, with the chat's history and with tools on offer. */
export function isHousekeeping({ messages }: Pick<Round, "messages">): boolean {
  const system = messages.find(({ role }) => role === "system")?.text ?? "";
  const last = messages.findLast(({ role }) => role === "user")?.text ?? "";
  return KEEPS_MEMORY.test(system.trimStart()) || SUGGESTS_PROMPT.test(last);
}
