import type { JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { invalidHeaderAnnotations } from "../header-annotations.ts";
import { ConnectionError } from "./errors.ts";

export function refuseInvalidHeaders(label: string, name: string, inputSchema: JsonObject): void {
  const [invalid] = invalidHeaderAnnotations(inputSchema);
  if (!invalid) return;
  const problem = `${label} lists ${
    quote(name)
  } in a form that 2026-07-28 forbids clients to call: ${invalid.problem}.`;
  throw new ConnectionError(
    "reply",
    problem,
    undefined,
    "Correct the input schema, or speak an older revision.",
  );
}
