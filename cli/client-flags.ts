import { UserError } from "../base/errors.ts";
import { didYouMean, quote } from "../base/text.ts";

/** The one of `names` that the user means. Case and punctuation do not count, so "Open-WebUI" is found. */
export function readClientName<Name extends string>(given: string, names: Name[]): Name {
  const squash = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  const name = names.find((known) => squash(known) === squash(given));
  if (name) return name;
  throw new UserError(
    `There is no client ${quote(given)} for this command.${didYouMean(given, names)} ` +
      `The clients are: ${names.join(", ")}.`,
  );
}

export function readUrl(flag: string, text: string): URL {
  const url = URL.parse(text.trim());
  if (url?.username || url?.password) throw new UserError(`The URL of ${flag} holds a login. Leave it out.`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UserError(`${flag} takes an http:// or https:// URL, not ${quote(text)}.`);
}
