import { basename, dirname, resolve, sep } from "node:path";
import { whyUnreadable } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { homeOf } from "./layers.ts";
import type { ReferenceForm } from "./rules.ts";

/** What references are filled from. */
export interface ReferenceScope {
  forms: ReferenceForm[];
  env: Record<string, string>;
  /** The config file, and the folder of its project. */
  file: string;
  project: string;
  /** The values that the client would ask its user for. */
  inputs: JsonObject[];
  /** Hears of each value that was filled in, and of the name that it had. */
  filled?(name: string, value: string): void;
}

/** A reference whose value only the running client has, such as the id of a chat. */
export class ClientOnlyValue extends UserError {}

type Fill = (inner: string, scope: ReferenceScope) => string;

/** Each pattern has one group. Where two match, the earlier is meant. */
const FORMS: Record<ReferenceForm, [RegExp, Fill]> = {
  "${env:NAME}": [
    /\$\{(\w+:(?!-)[^}]*|workspace(?:Folder\w*|Root)|userHome|pathSeparator|cwd|\/)\}/,
    editorValue,
  ],
  "${NAME}": [
    /\$\{(\w+(?::-[^}]*)?)\}/,
    (inner, scope) => variable(scope, ...inner.split(/:-(.*)/s) as [string]),
  ],
  "$NAME": [/\$([A-Za-z_]\w*)/, (name, scope) => variable(scope, name)],
  "{env:NAME}": [
    /\{((?:env|file):[^}]+)\}/,
    (inner, scope) =>
      inner.startsWith("env:") ? variable(scope, inner.slice(4)) : fileText(inner.slice(5), scope),
  ],
  "{{NAME}}": [/\{\{(\w+)\}\}/, (name, scope) => input(name, scope)],
};

/** In one pass, so that a value is never read as a reference. */
export function fillReferences(text: string, scope: ReferenceScope): string {
  const forms = Object.entries(FORMS).filter(([form]) => scope.forms.includes(form as ReferenceForm));
  if (forms.length === 0) return text;
  const pattern = new RegExp(forms.map(([, [{ source }]]) => source).join("|"), "g");
  return text.replace(pattern, (_, ...groups) => {
    const at = groups.findIndex((group) => group !== undefined);
    return forms[at]![1][1](groups[at], scope);
  });
}

export function referenceIn(text: string, forms: ReferenceForm[]): string | undefined {
  return forms.map((form) => text.match(FORMS[form][0])?.[0]).find(Boolean);
}

function variable(scope: ReferenceScope, name: string, fallback?: string): string {
  const set = Object.hasOwn(scope.env, name) ? scope.env[name] : undefined;
  const value = set || (fallback ?? set);
  if (value === undefined) throw new UserError(`the variable ${name} is not set`);
  scope.filled?.(name, value);
  return value;
}

function editorValue(inner: string, scope: ReferenceScope): string {
  const [kind, name = ""] = inner.split(/:(.*)/s);
  if (kind === "env") return variable(scope, name);
  if (kind === "input") return input(name, scope);
  if (inner === "userHome") return homeOf(scope);
  if (inner === "pathSeparator" || inner === "/") return sep;
  if (inner === "workspaceFolderBasename") return basename(scope.project);
  if (["workspaceFolder", "workspaceRoot", "cwd"].includes(inner)) return scope.project;
  throw new UserError(`only the editor knows the value of \${${inner}}`);
}

function input(id: string, scope: ReferenceScope): string {
  const name = `LAB_INPUT_${id.toUpperCase().replace(/\W/g, "_")}`;
  const declared = scope.inputs.find((input) => input.id === id);
  const value = scope.env[name] ?? (asString(declared?.default) || undefined);
  if (value === undefined) {
    const Kind = !declared && scope.forms.includes("{{NAME}}") ? ClientOnlyValue : UserError;
    throw new Kind(`the client supplies ${quote(id)} as it runs. Give it in the variable ${name}`);
  }
  scope.filled?.(declared?.password ? "password" : id, value);
  return value;
}

function fileText(path: string, scope: ReferenceScope): string {
  try {
    const text = Deno.readTextFileSync(resolve(dirname(scope.file), path.replace(/^~(?=\/)/, homeOf(scope))))
      .trim();
    scope.filled?.("secret", text);
    return text;
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${whyUnreadable(error)}`);
  }
}
