import { asObject } from "../../base/json.ts";
import { cite, type Finding } from "../finding.ts";
import type { Turn } from "../turns/turn.ts";
import { misfitsOf } from "./arguments.ts";
import { checkExecution } from "./execute.ts";
import { refusesArguments } from "./tool-errors.ts";

/** The caller said that no model is behind the call, so the model's stages are not missing. */
export function isDirect({ steps, strays }: Turn): boolean {
  return steps.length === 0 && strays[0]?.row.debug?.source === "direct";
}

/** A call that no captured request to a model asked for. */
export async function checkDirectCall({ strays, servers }: Turn): Promise<Finding[]> {
  const sent = strays.at(-1);
  if (!sent) return [];
  const { tool, arguments: given, arguments_valid: isValid, error } = sent.row;
  const listed = servers[0]?.listing?.tools?.find(({ name }) => name === tool);
  const findings = await checkExecution(strays, listed);
  const failure = findings.find(({ id, coped }) => id === "MCP_ERROR" && !coped);
  if (!failure || sent.row.fault) return findings;
  const [misfit] = await misfitsOf(listed?.inputSchema, given);
  const isRefused = refusesArguments(sent) || asObject(sent.reply?.error).code === -32602;
  if (!misfit && !(isValid === undefined ? !listed && refusesArguments(sent) : !isValid && isRefused)) {
    return findings;
  }
  return [{
    id: "ARGUMENTS_BREAK_SCHEMA",
    detail: `The arguments for ${tool} do not fit its schema: ${misfit?.message ?? `${cite(error, 300)}.`}`,
    places: failure.places,
    fix: "Send arguments that fit the tool's inputSchema.",
  }];
}
