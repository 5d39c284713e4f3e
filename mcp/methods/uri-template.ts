import { percentDecoded } from "../../base/text.ts";

/**
 * The variables of a URI under an RFC 6570 template, or undefined where it does not fit. Knows `{name}`, `{+name}`,
 * `{/name}`, `{name*}` and a final `{?a,b}`. It never backtracks: a variable ends at the first place where the
 * template's next text follows.
 */
export function matchTemplate(template: string, uri: string): Record<string, string> | undefined {
  const variables: [string, string][] = [];
  const query = /\{\?([^{}]*)\}$/.exec(template);
  if (query) {
    const [path = "", search = ""] = uri.split(/\?(.*)/s);
    const names = query[1]!.split(",");
    variables.push(...[...new URLSearchParams(search)].filter(([name]) => names.includes(name)));
    [template, uri] = [template.slice(0, query.index), path];
  }
  const [head = "", ...parts] = template.replaceAll("{/", "/{").split(/\{([^{}]*)\}/);
  if (!uri.startsWith(head)) return undefined;
  let at = head.length;
  for (let i = 0; i < parts.length; i += 2) {
    const [expression, text] = [parts[i]!, parts[i + 1]!];
    const end = i + 2 === parts.length ? uri.length - text.length : uri.indexOf(text, at + 1);
    const value = uri.slice(at, end);
    if (end <= at || !uri.startsWith(text, end)) return undefined;
    if (!/^\+|\*$/.test(expression) && /[/?#]/.test(value)) return undefined;
    variables.push([expression.replace(/^\+|\*$/g, ""), percentDecoded(value)]);
    at = end + text.length;
  }
  return at === uri.length ? Object.fromEntries(variables) : undefined;
}
