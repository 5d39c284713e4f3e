/**
 * How surely a name is a credential's. Under a `likely` one, such as `token`, a short value or a plain word is more
 * often something else. A `possible` one, such as `stripeKey`, needs a value that looks generated.
 */
export type Certainty = "sure" | "likely" | "possible";

/** How each such name ends. It is plain text, which is several times faster to scan for than the whole name. */
export const NAME_ENDING =
  "(?:word|wd|phrase|secret|key(?:[-_](?:base|data))?|token|ization|cookie|verifier|pass|pat|auth|credentials?)";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

// These are tested on a name in snake case.
const SURE = new RegExp(
  `${
    anyOf(`pass_?(?:word|phrase) passwd secret (?:api|access|secret|private)_?key secret_key_base
      (?:access|refresh|auth|authorization|api|bearer|session|bot|github|gh|lab)_?token (?:^|_)id_?token
      ^(?:proxy_|http_)?authorization ^(?:set_)?cookie code_verifier
      (?:db|user|admin|root|smtp|mail|require|store|key)_?pass (?:db|mysql)_?pwd`)
  }$`,
);
const LIKELY = new RegExp(
  `${
    anyOf(`token _authorization _cookie (?:^|_)(?:pwd|pass) _pat ^_auth
      (?:account|app|auth|client|consumer|encryption|license|master|preshared|shared|signing|subscription)_?key(?:_data)?`)
  }$`,
);
const POSSIBLE = /(?:_key|(?:^|_)(?:auth|credentials?))$/;
/** Cursors of lists, tokens of parsers, models and exchanges, keys of tables, and flags about a credential. */
const OPEN = new RegExp(
  `(?:^|_)${
    anyOf(
      `page pagination next prev previous continuation continue cursor progress cancel cancellation sync resume
      resumption delta change idempotency start starting end stop first last current max min per num bos eos pad unk sep
      cls mask special image design color from to base quote buy sell input output`,
    )
  }_?token$|(?:^|_)${
    anyOf(
      `primary foreign partition sort range hash row public publishable project issue cache idempotency object s3
      storage translation lookup group routing`,
    )
  }_?key$|^(?:is|has|use|show|hide|allow)_`,
);

const known = new Map<string, Certainty | undefined>();

export function certaintyOf(name: string): Certainty | undefined {
  if (known.has(name)) return known.get(name);
  if (known.size >= 1000) known.clear();
  // A slice would keep its whole row in memory.
  known.set([...name].join(""), judged(name));
  return known.get(name);
}

function judged(name: string): Certainty | undefined {
  const snake = snakeCase(name.replace(/^-+/, ""));
  if (OPEN.test(snake)) return;
  if (SURE.test(snake) || name === "Pwd") return "sure";
  if (LIKELY.test(snake) || /_(?:KEY|CREDENTIAL)$/.test(name)) return "likely";
  if (POSSIBLE.test(snake) || name === "--key" || name === "KEY") return "possible";
}

export function snakeCase(name: string): string {
  return name.replace(/([a-z\d])(?=[A-Z])/g, "$1_").replace(/[-.]/g, "_").toLowerCase();
}
