import { stripVTControlCharacters } from "node:util";
import { asObject, asString, tryParse } from "../../base/json.ts";
import { redactLog } from "./redact-text.ts";
import { utcTime } from "./time.ts";

export interface LogLine {
  /** In UTC with nanoseconds. Empty where the line has no time. */
  at: string;
  service?: string;
  container?: string;
  level?: string;
  message: string;
}

const LINE = /^(?:(\w[\w.-]{0,200}) +\|(?: |$))?(?:(\d{4}-\d\d-\d\dT[\d:.,]+(?:Z|[+-][\d:]+)?)(?: |$))?/;
const LEVEL_FIELD = /"(?:level|severity)"\s*:\s*"(\w+)"/;
const LEVEL_WORD = /\b(?:trace|debug|info|warn|warning|error|critical|fatal)\b/i;
const LEVEL_NAMES: Record<string, string> = { TRACE: "DEBUG", WARN: "WARNING", FATAL: "CRITICAL" };

/** A line of `docker compose logs` or `docker logs --timestamps`, or of the Python lab's `compose.jsonl`. */
export function parseLogLine(raw: string): LogLine | undefined {
  if (raw.startsWith("{")) {
    const { source, at, container, message } = asObject(tryParse(raw));
    if (source !== "docker-compose" || typeof message !== "string") return undefined;
    return logLine(at, asString(container), message);
  }
  const line = stripVTControlCharacters(raw);
  const [prefix = "", container, at] = LINE.exec(line) ?? [];
  return prefix ? logLine(at, container, line.slice(prefix.length)) : undefined;
}

function logLine(at: unknown, container: string | undefined, message: string): LogLine {
  const level = LEVEL_WORD.exec(LEVEL_FIELD.exec(message)?.[1] ?? message)?.[0].toUpperCase();
  return {
    at: utcTime(at, 9) ?? "",
    service: container?.replace(/[-_]\d+$/, ""),
    container,
    level: level && (LEVEL_NAMES[level] ?? level),
    message: redactLog(message),
  };
}
