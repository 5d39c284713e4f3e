import { asArray } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";

/** A tool that passes the chat on to another agent, whose tools the next request offers. */
export function isHandoff({ name, parameters }: OfferedTool): boolean {
  // One that needs several arguments moves something else, such as money.
  return /^(?:transfer|handoff)_(?:back_)?to_\w/.test(name) && asArray(parameters?.required).length <= 1;
}
