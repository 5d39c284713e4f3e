import { UserError } from "../../base/errors.ts";
import { parseTarget } from "../target.ts";

export function serverUrl(word: string): URL {
  const target = parseTarget(word);
  if ("url" in target) return new URL(target.url);
  throw new UserError(
    "Give the server's URL, such as https://example.com/mcp. A login to it also serves a config file that has that URL.",
  );
}
