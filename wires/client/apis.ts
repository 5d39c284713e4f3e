import type { Advice } from "../../base/advice.ts";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Wire } from "../wire.ts";
import { DEFAULT_WIRE, WIRES } from "../wires.ts";
import { wireAt } from "./url.ts";

/** The values of `--api`, with the default first. */
export const API_NAMES: string[] = [...new Set([DEFAULT_WIRE, ...WIRES])].flatMap(({ flag }) => flag ?? []);

/** The API to speak: the one that is named, else the one whose own path the URL ends in, else the default. */
export function chooseWire(api: string | undefined, url?: string | URL): Wire {
  const implied = url === undefined ? undefined : wireAt(url);
  if (api === undefined) return implied?.client ? implied : DEFAULT_WIRE;
  const named = WIRES.find(({ flag }) => flag === api);
  if (!named) throw new UserError(`The lab speaks no API ${quote(api)}. It speaks ${API_NAMES.join(", ")}.`);
  if (!implied || implied === named) return named;
  throw new UserError(
    `The model's URL ends in the path of ${implied.title}, but the API ${quote(api)} is asked for. ` +
      "Give the URL without that path.",
  );
}

/** A front end words its hints for the default API. */
export function adviceOn(wire: Wire, advice: Advice): Advice {
  if (wire === DEFAULT_WIRE) return advice;
  return {
    ...advice,
    checkKey: advice.checkKey.replace(DEFAULT_WIRE.address!.keyVariable, wire.address!.keyVariable),
    checkApi: `Check that --model is an endpoint of the ${wire.title} API, or name another with --api.`,
  };
}
