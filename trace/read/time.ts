const ROW_TIME =
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{6}Z$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(?:Z|([+-]\d\d)(?::?(\d\d))?)?$/i;

/** An ISO 8601 time in UTC with so many decimals, so that text order is time order. No offset means UTC. */
export function utcTime(text: unknown, decimals: 6 | 9): string | undefined {
  if (typeof text !== "string") return undefined;
  if (decimals === 6 && ROW_TIME.test(text)) return text;
  const [, day, clock, fraction = "", hours = "+00", minutes = "00"] = ISO_TIME.exec(text.trim()) ?? [];
  const ms = day ? Date.parse(`${day}T${clock}${hours}:${minutes}`) : NaN;
  if (Number.isNaN(ms)) return undefined;
  return `${new Date(ms).toISOString().slice(0, -4)}${fraction.padEnd(decimals, "0").slice(0, decimals)}Z`;
}

/** Makes times of either precision comparable. No time stays empty. */
export function timeKey(at: string): string {
  return at && at.slice(0, -1).padEnd("2000-01-01T00:00:00.000000000".length, "0");
}
