import { UserError } from "../base/errors.ts";
import { quote } from "../base/text.ts";

export function readUrl(flag: string, text: string): URL {
  const url = URL.parse(text.trim());
  if (url?.username || url?.password) throw new UserError(`The URL of ${flag} holds a login. Leave it out.`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UserError(`${flag} takes an http:// or https:// URL, not ${quote(text)}.`);
}
