import { spelled } from "../../base/json.ts";
import { bracketed, literalIn } from "../../clients/conventions/literals.ts";
import type { ToolCall } from "../../wires/round.ts";

/** Code that the model wrote, and that may call tools. */
export interface Program {
  source: string;
  /** Each place where it calls a function. The arguments are empty where they are computed. */
  sites: ToolCall[];
  /** The request says that the code can call tools, so it may do so without spelling out their names. */
  hasTools: boolean;
  /** It is in the reply's text, and not in a call. */
  inText?: true;
}

const MAX_SITES = 200;
const MAX_CHARS = 200_000;
/** Strings and comments are matched so that a call which one of them quotes is passed over. */
const SITE =
  /\[["']([\w.-]+)["']\]\(|"""[^]*?"""|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|(?:#|\/\/).*|\b(?:def|function) \w+|(?<![\w$])([\w$]+)\(/g;
const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g;
const BRANCHES =
  /\b(?:if|for|while|try|catch|def|function|lambda|switch|match|and|or|exit|return)\b|=>|&&|\|\||\?/;

export function programOf(source: string, hasTools: boolean): Program {
  const sites = source.slice(0, MAX_CHARS).matchAll(SITE).filter(([, key, name]) => key ?? name).take(
    MAX_SITES,
  )
    .map(({ 0: site, 1: key, 2: name, index }) => {
      const written = bracketed(source, index + site.length - 1)?.trim();
      const given = written === undefined
        ? undefined
        : literalIn(written[0] === "{" ? written : `{${written}}`);
      return { name: key ?? name!, arguments: given === undefined ? "" : spelled(given) };
    });
  return { source, sites: sites.toArray(), hasTools };
}

/** Whether a program that ran to its end must have reached each of its calls. */
export function isStraight({ source }: Program): boolean {
  return !BRANCHES.test(source.replace(STRING, ""));
}

/** Whether a program reads a variable that an earlier one set. */
export function usesVariableOf(later: Program, earlier: Program): boolean {
  const assigned = new Set(
    Array.from(earlier.source.matchAll(/^[ \t]*(?:var |let |const )?(\w+) ?=/gm), ([, name]) => name),
  );
  // A string that has braces may interpolate.
  const code = later.source.replace(STRING, (text) => text.includes("{") ? text : "");
  return (code.match(/\w+/g) ?? []).some((word) => assigned.has(word));
}

/** Whether the code has the tool's name, in any spelling that an identifier allows. */
export function mentions({ source }: Program, tool: string): boolean {
  const squash = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  return tool !== "" && squash(source).includes(squash(tool));
}
