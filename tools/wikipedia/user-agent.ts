// The User-Agent, and what Wikimedia allows it: https://www.mediawiki.org/wiki/Wikimedia_APIs/Rate_limits
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";

const PER_MINUTE = { unidentified: 10, identified: 200 };
/** An email address, a URL or a wiki account. */
const CONTACT = /[\w.+-]@[\w-]+\.[a-z]|https?:\/\/\w|\bUser:\S/i;

export interface UserAgent {
  header: string;
  /** Wikimedia's limit, for all of the lab's clients together. */
  perMinute: number;
  /** How to get a higher one, after a space. Empty where there is a contact. */
  hint: string;
}

/** The default names no contact, since Wikimedia wants the operator's and not the program's. */
export function userAgent(given = ""): UserAgent {
  const header = given.trim() || `${NAME}/${VERSION} Deno/${Deno.version.deno}`;
  if (!/^[ -~]+$/.test(header)) {
    throw new UserError(
      `Cannot use ${quote(given)} as the Wikipedia User-Agent: a header takes one line of printable ASCII.`,
    );
  }
  if (CONTACT.test(header)) return { header, perMinute: PER_MINUTE.identified, hint: "" };
  const hint =
    ` Wikimedia allows ${PER_MINUTE.unidentified} requests a minute to a User-Agent without a contact, ` +
    `and ${PER_MINUTE.identified} with one: serve with --wiki-user-agent "my-lab/1.0 (YOUR EMAIL OR URL)".`;
  return { header, perMinute: PER_MINUTE.unidentified, hint };
}
