// Tells a credential from the code, prose or placeholder that may stand in its place.
import { MIN_ECHO_LENGTH } from "../base/credentials.ts";
import { type Certainty, snakeCase } from "./secret-names.ts";

/** A value that follows a credential's name. */
export interface Assignment {
  name: string;
  certainty: Certainty;
  /** What stands between the two, without the value's quote. */
  separator: string;
  value: string;
}

const PLACEHOLDER = new RegExp(
  [
    // A variable or a template's slot.
    /^(?:\$(?:[{(]|$|env:|[A-Z_][A-Z\d_]*$|[a-z_][a-zA-Z_]*(?:$|->|[.[]))|[#%]\{|\{\{[- ]*(?:[.$]|\w\w)|\{%|<[%?|])/,
    /^(?:\{[A-Za-z_]\w[\w.[\]'()!:]*\}|\{\d\}|<[\w .:/-]+>|%(?:\w+%|(?:\(\w+\))?[srvd])$|__[A-Z_]+__$|@\w+@$)/,
    /^(?:env:|os\.environ\/|op:\/\/)|\$\{[\w.]+[}:(]/,
    // What a manual prints, and what is hidden already.
    /^(?:\[REDACTED\]|\[redacted\]|REDACTED$|(?:[a-z]{2,4}[-_])?(?:[*•…]+|\.{3,}|x{3,}|X{3,})$|(?:[Yy]our|YOUR)[-_ A-Z][-_ A-Za-z]*$)/,
  ].map(({ source }) => source).join("|"),
);
const KEYWORD =
  /^(?:str|string|bytes|int|number|bool|boolean|float|any|unknown|never|void|object|dict|list|none|null|nil|undefined|true|false|yes|no|on|off|read|write|required|optional|missing|unset|empty|invalid|expired|await|new|this|self|function|async|lambda|typeof)$/i;
const CREDENTIAL_WORD =
  /(?:^|_)(?:pass(?:word|wd|phrase)?|pwd?|secret|key|token|auth|cookie|credentials?)s?(?:_|$)/;
/** Words of programs that have digits in them. */
const TERM =
  /(?:base|utf|sha|md|u?int|auth|pkcs|ed|ec|(?<![a-z])[bxsv])(?:25519|448|509|256|64|32|[0-578])(?!\d)/gi;
const PLACE = /^(?:(?:~|\.{0,2})\/[a-z_.][\w.-]*(?:\/[\w.-]*)*$|[A-Z]:\\|\w+:\/\/)/;
const VARIABLE_NAME = /^[A-Z][A-Z_]*_(?:KEY|TOKEN|SECRET|PASSWORD)$/;
const IDENTIFIER = String.raw`[A-Za-z_$][\w$]*`;
const PATH = new RegExp(
  String.raw`^[-+!&*@]{0,2}(${IDENTIFIER}(?:(?:[?!]?\.#?|::|->)${IDENTIFIER})*)(.*)$`,
  "s",
);

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

/** Letters and digits in an order that no person would choose. */
function looksGenerated(value: string): boolean {
  return value.length >= 16 && /^[\w+/=.~:-]+$/.test(value) && !PLACE.test(value) &&
    (value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 4;
}

/** For a string member of JSON, which is what a tool's argument is. */
export function isSecretMember({ name, certainty, value }: Assignment): boolean {
  if (isPlaceholder(value.replace(/^(?:Bearer|Basic|Token) +/i, ""))) return false;
  if (certainty === "sure") {
    return !/^(?:(?:Bearer|Basic|Token) *)?$/i.test(value) && !VARIABLE_NAME.test(value);
  }
  if (certainty === "possible") return looksGenerated(value);
  // A short `token` is a word or a ticker symbol more often than a credential.
  return value.length >= (/.token$/i.test(name) ? 6 : MIN_ECHO_LENGTH) && !PLACE.test(value) &&
    !namesItself(name, value);
}

/** For a string in a program or a settings file. */
export function isSecretLiteral(assignment: Assignment): boolean {
  const { name, certainty, value } = assignment;
  // The quote has closed a string that ends with the name.
  if (/^(?:[\s,:;)\]}]|[+.%] |\+\w+(?:[+.)]|$))|\\[nr]/.test(value) && !looksGenerated(value)) return false;
  if (
    value === "{}" || !isSecretMember(assignment) || PLACE.test(value) || namesItself(name, value) ||
    KEYWORD.test(value)
  ) {
    return false;
  }
  if (value.includes(" ")) {
    return certainty === "sure" && !/^[A-Z][a-z]* |[({]|password|token|key/.test(value);
  }
  if (name.endsWith("_PAT") && /[[(\\]/.test(value)) return false;
  // A program has many constants such as `CONTEXT_KEY = "request.context"`.
  return certainty === "sure" || !/key$|^token$/i.test(name) || !isWords(value.replace(/[-.:/]/g, "_"));
}

/** For a value without quotes. `before` and `after` are a little of its line. */
export function isSecretBare(assignment: Assignment, before: string, after: string): boolean {
  const { name, certainty, separator, value } = assignment;
  if (value === "" || isPlaceholder(value) || KEYWORD.test(value) || PLACE.test(value)) return false;
  if (certainty === "possible") return looksGenerated(value) && !isExpression(value);
  const isVariable = separator === "=" && (!/[a-z]/.test(name) || name.startsWith("-"));
  if (value.length < (certainty === "sure" ? 1 : isVariable && !/key$/i.test(name) ? 6 : MIN_ECHO_LENGTH)) {
    return false;
  }
  if (/^(?:[([{<>=|/\\~:?]|--|\.\.)/.test(value) && !looksGenerated(value)) return false;
  if (!/[\p{L}\d]/u.test(value) || /^[-!]?[\d.]{1,3}$/.test(value) || isExpression(value)) return false;
  if (name.endsWith(`.${value}`) || value.endsWith(`.${name}`)) return false;
  if (/^[\d._]+$/.test(value)) return certainty === "sure";
  if (!isWords(value)) {
    return !/^[a-z]+(?:-[a-z]+)+$/i.test(value) || !/^ [a-z]/i.test(after) || separator === "=";
  }

  // A plain word is a variable, a type, the start of a sentence, or a weak password.
  if (/^(?:self|this|cls)\./.test(name) || /^\s*[,)}=|?:[({+]|^\./.test(after)) return false;
  if (isVariable) return !namesItself(name, value);
  if (certainty !== "sure" || snakeCase(value) === snakeCase(name) || separator === ":") return false;
  const isReference = CREDENTIAL_WORD.test(snakeCase(value));
  if (separator === "=" && (before.endsWith(";") || /^;\w/.test(after) || /^P/.test(name))) {
    return !isReference || /^P/.test(name);
  }
  if (!/^\s*(?:$|#)/.test(after) && separator !== "=") return false;
  if (separator.includes(":")) return !/[a-z][A-Z]|^[A-Z]/.test(value) && /(?:^|[\s>→'`-])$/.test(before);
  if (separator === "=") return !isReference && !after.startsWith(";") && !/[(,] ?$/.test(before);
  return !isReference && !/^_|[a-z][A-Z]/.test(value) && !/ $/.test(before);
}

/** `tokenizer.model_max_length`, `getKey(`, `Optional[str]` */
function isExpression(value: string): boolean {
  const [, path, rest] = PATH.exec(value) ?? [];
  if (path === undefined) return false;
  const parts = path.split(/[^\w$]+/);
  if (/^(?:[([<]|\?\.|\|\||\?\?|&&)/.test(rest!)) return isWords(parts.at(-1)!.replace(/\d+/, "_"));
  if (/^[,;)}\]|]/.test(rest!)) return parts.every((part) => isWords(part));
  return parts.length > 1 && /^!?$/.test(rest!) && isWords(parts.at(-1)!) && !parts.some(looksGenerated);
}

/** An identifier made of words. Random letters change case far more often. */
function isWords(value: string): boolean {
  if (/^_?[A-Z][A-Za-z\d]*(?:Key|Token)$/.test(value)) return true;
  const letters = value.replace(TERM, "_");
  if (!/^[A-Za-z_$]+$/.test(letters) || /[a-z]{24}/.test(letters)) return false;
  if (CREDENTIAL_WORD.test(snakeCase(letters))) return true;
  const count = (pattern: RegExp): number => letters.match(pattern)?.length ?? 0;
  const changes = count(/[a-z][A-Z]/g);
  return changes < 2 || (changes * 4 <= letters.length && count(/[A-Z]/g) * 3 <= letters.length);
}

/** `API_KEY = "api_key"`, or the name of the variable that holds the credential. */
function namesItself(name: string, value: string): boolean {
  if (VARIABLE_NAME.test(value) || value.endsWith(`.${name}`)) return true;
  const [own, other] = [name, value].map((text) => text.toLowerCase().replace(/^x-|[-_.]/g, ""));
  return other!.length >= 5 && own!.includes(other!);
}
