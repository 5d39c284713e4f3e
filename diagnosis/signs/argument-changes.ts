import { formatPath, isObject, spelled } from "../../base/json.ts";
import { quote } from "../../base/text.ts";

/**
 * The first value of the model's that a client lost or changed, in words. Adding defaults, dropping nulls and
 * converting between a value and its spelling are no change.
 */
export function changeIn(given: unknown, sent: unknown, path: (string | number)[] = []): string | undefined {
  if (
    given == null || given === sent ||
    [given, sent].some((value) => typeof value === "string" && value.includes("[REDACTED]"))
  ) return;
  const sameKind = isObject(given)
    ? isObject(sent)
    : Array.isArray(given) && Array.isArray(sent) && given.length === sent.length;
  if (sameKind) {
    for (const [key, value] of Object.entries(given as object)) {
      const timed = Array.isArray(given) ? Number(key) : key;
      const change = changeIn(value, (sent as Record<string, unknown>)[key], [...path, timed]);
      if (change) return change;
    }
    return;
  }
  if (sent === undefined ? given === "" : spelling(given) === spelling(sent)) return;
  // Parsing has rounded a long integer here, so only the raw text can show a change.
  const isLong = [given, sent].some((value) => typeof value === "number" && Math.abs(value) >= 2 ** 53);
  if (isLong && Number(given) === Number(sent)) return;
  const name = path.length > 0 ? quote(formatPath(path)) : "The arguments";
  return `${name} was ${quote(given)}, and went out ${sent === undefined ? "missing" : `as ${quote(sent)}`}`;
}

function spelling(value: unknown): string {
  return spelled(value).replace(/\s+/g, "");
}
