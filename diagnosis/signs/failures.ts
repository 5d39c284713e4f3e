import { unwrapResult } from "../../clients/conventions/results.ts";
import type { Message } from "../../wires/round.ts";

const READS_AS_ERROR =
  /^\W{0,12}(?:\w*error\b|exception|failed|failure|an error occurred|invalid|unknown|unsupported|cannot|could not|unable|no (?:such|response)|not found|traceback|tool\b.{0,80}\b(?:not|fail|error|denied|reject))|"(?:is_?)?error"\s*:\s*(?!null|false|"")/i;

/** Whether a message tells the model that its call failed, inside whatever the client wrapped it in. */
export function isFailure({ text, isError }: Message): boolean {
  if (isError || readsAsError(text)) return true;
  const inner = unwrapResult(text);
  return inner.isError ?? readsAsError(inner.text);
}

export function readsAsError(text: string): boolean {
  return READS_AS_ERROR.test(text.slice(0, 300));
}
