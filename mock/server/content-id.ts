import { createHash } from "node:crypto";

/**
 * Names each rule or fault of a list by what it says, so that it keeps its count when an edit moves it to
 * another line. Identical ones are numbered.
 */
export function contentIds(): (entry: object) => string {
  const seen = new Map<string, number>();
  return (entry) => {
    const digest = createHash("sha256").update(JSON.stringify({ ...entry, source: "" })).digest("hex");
    seen.set(digest, (seen.get(digest) ?? 0) + 1);
    return `${digest.slice(0, 12)}.${seen.get(digest)}`;
  };
}
