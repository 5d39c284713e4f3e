import { secretsInUrl } from "../../base/credentials.ts";
import { percentDecoded } from "../../base/text.ts";

const SECRET_NAME = /auth(?!or\b)|cookie|token|secret|pass|pwd|credential|signature|jwt|key|(?:^|[-_])pat$/i;
/** A long run of letters and digits, which no word or package name has. */
const KEY_SHAPE = /^(?=.*\d)(?=.*[a-z])(?=.*[a-z\d]{12})[\w+=.~-]{20,}$/i;
/** A shorter one would stand in other text by chance. */
const MIN_LENGTH = 6;

/** What has to stay hidden of a variable, a header or an argument. */
export function secretsInValue(name: string, value: string): string[] {
  const isPlace = /^(?:[/~.]|[A-Z]:\\|\w+:\/\/)/.test(value) && !/pass|secret/i.test(name);
  const named = SECRET_NAME.test(name) && !isPlace ? [value, ...value.split(/[\s;]+/).slice(1)] : [];
  const urls = value.match(/\b[a-z][\w+]{0,20}:\/\/\S+/gi) ?? [];
  const inUrls = urls.flatMap((url) => secretsInUrl(url)).flatMap((
    secret,
  ) => [secret, percentDecoded(secret)]);
  const assigned = value.matchAll(/(?<![\w-])([\w-]+)["']?[:=] ?["']?(?:(?:Bearer|Basic) )?([^\s;&"']+)/g)
    .flatMap(([, key, inner]) => SECRET_NAME.test(key!) && !inner!.startsWith("/") ? [inner!] : []);
  const shaped = [...urls.flatMap((url) => url.split(/[/?&]/).slice(3)), value].filter((part) =>
    part.length < 4096 && KEY_SHAPE.test(part)
  );
  return [...named, ...inUrls, ...assigned, ...shaped].filter(({ length }) => length >= MIN_LENGTH);
}
