// One server's entry. Clients spell its members differently and never use one word for two things.
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { type DataFile, readTextFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asArray, formatPath, isObject, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { splitWords } from "../../base/split-words.ts";
import { statOf } from "../../base/file-identity.ts";
import { quote } from "../../base/text.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { homeOf } from "./layers.ts";
import { ClientOnlyValue, fillReferences, referenceIn, type ReferenceScope } from "./references.ts";
import { secretsInValue } from "./secrets.ts";

type Path = (string | number)[];

const URL_KEYS = ["httpUrl", "url", "serverUrl"];
const TRANSPORTS = /^(?:stdio|local|remote|sse|(?:streamable[-_]?)?http)$/i;
export const CONNECTION_KEYS = [
  ...URL_KEYS,
  ..."type transport command args env environment envFile cwd headers http_headers env_http_headers".split(
    " ",
  ),
  "bearer_token_env_var",
];

export class EntryReader {
  readonly secrets: string[] = [];
  readonly warnings: string[] = [];
  readonly #scope: ReferenceScope;

  constructor(
    private readonly file: DataFile,
    private readonly at: string[],
    scope: ReferenceScope,
    private readonly splitsCommand = false,
  ) {
    this.#scope = { ...scope, filled: (name, value) => this.#keep(name, value) };
  }

  /** Throws a `UserError` that starts with the place of the fault, and never shows a value. */
  async target(): Promise<Target> {
    const entry = this.#value([]);
    if (!isObject(entry)) throw this.#error([], "it is not an object");
    const kind = ["type", "transport"].find((key) => key in entry);
    const type = kind && entry[kind];
    if (kind && !(typeof type === "string" && TRANSPORTS.test(type))) {
      const named = typeof type === "string" ? `the transport ${quote(type)}` : "this transport";
      throw this.#error([kind], `${named} is not supported. The lab speaks stdio and HTTP`);
    }
    const urlKey = URL_KEYS.find((key) => entry[key]);
    if (urlKey && !(entry.command && /^(?:stdio|local)$/i.test(spelled(type)))) {
      return { ...this.#endpoint(urlKey), .../^sse$/i.test(spelled(type)) && { transport: "sse" } };
    }
    if (entry.command) return await this.#program(entry);
    throw this.#error([], 'it has neither "command" nor "url"');
  }

  async #program(entry: JsonObject): Promise<Target> {
    const { project } = this.#scope;
    const place = (key: string): string =>
      resolve(project, this.#text([key]).replace(/^~(?=\/|$)/, homeOf(this.#scope)));
    const envFile = entry.envFile && await readTextFile(place("envFile")).catch((error) => {
      throw this.#error(["envFile"], error.message.replace(/\.$/, ""));
    });
    const env = {
      ...parseEnv(envFile as string || "") as Record<string, string>,
      ...this.#table("env"),
      ...this.#table("environment"),
    };
    for (const [name, value] of Object.entries(env)) this.#keep(name, value);
    const program = Array.isArray(entry.command)
      ? this.#list("command", env)
      : [this.#text(["command"], env)];
    const isLine = this.splitsCommand && program.length === 1 && !statOf(resolve(project, program[0]!));
    const command = [...isLine ? splitWords(program[0]!) : program, ...this.#list("args", env)];
    if (!command[0]) throw this.#error(["command"], "it is empty");
    command.forEach((word, at) => this.#keep(command[at - 1]?.match(/^-[\w-]+$/)?.[0] ?? "", word));
    const cwd = entry.cwd ? place("cwd") : project;
    if (!statOf(cwd)?.isDirectory()) throw this.#error(["cwd"], `there is no folder ${cwd}`);
    return { command, env, cwd, name: this.at.at(-1) };
  }

  #endpoint(key: string): Target {
    const url = URL.parse(this.#text([key]));
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw this.#error([key], "it is not an http:// or https:// URL");
    }
    this.#keep("", url.href);
    const headers = new Headers();
    const add = (path: Path, name: string, value: string): void => {
      this.#keep(name, value);
      try {
        headers.set(name, value);
      } catch {
        throw this.#error(path, "it holds a line break or another character that HTTP forbids");
      }
    };
    for (const table of ["headers", "http_headers"]) {
      for (const [name, value] of Object.entries(this.#table(table))) add([table, name], name, value);
    }
    for (const [name, variable] of Object.entries(this.#table("env_http_headers"))) {
      const [path, value] = [["env_http_headers", name], this.#scope.env[variable]];
      if (value) add(path, name, value);
      else this.#warn(path, `${unset(variable)}, so the header is left out`);
    }
    const path = ["bearer_token_env_var"];
    if (this.#value(path)) {
      const token = this.#scope.env[this.#text(path)];
      if (!token) throw this.#error(path, unset(this.#text(path)));
      add(path, "Authorization", `Bearer ${token}`);
    }
    return { url, headers };
  }

  #table(key: string): Record<string, string> {
    const table = this.#value([key]) ?? {};
    if (!isObject(table)) throw this.#error([key], "it is not an object of names and values");
    return Object.fromEntries(
      Object.keys(table).filter((name) => table[name] !== null).flatMap((name) => {
        try {
          return [[name, this.#text([key, name])]];
        } catch (error) {
          if (!(error instanceof UserError && error.cause instanceof ClientOnlyValue)) throw error;
          this.warnings.push(`${error.message} It is left out.`);
          return [];
        }
      }),
    );
  }

  #list(key: string, own: Record<string, string>): string[] {
    if (!Array.isArray(this.#value([key]) ?? [])) throw this.#error([key], "it is not a list");
    return asArray(this.#value([key])).map((_, at) => this.#text([key, at], own));
  }

  /** A reference to one of the server's `own` variables is for the server itself to fill in, as bridges do. */
  #text(path: Path, own: Record<string, string> = {}): string {
    const value = this.#value(path);
    if (typeof value === "object") throw this.#error(path, "it is not text");
    const { forms, env } = this.#scope;
    const others = (["${NAME}", "${env:NAME}"] as const).filter((form) => !forms.includes(form));
    const unread = referenceIn(String(value), others)?.replace(/:-.*/s, "}");
    if (unread && !referenceIn(unread, forms) && !Object.hasOwn(own, unread.slice(2, -1))) {
      this.#warn(path, `this client does not fill in ${unread}, so it is passed on as it stands`);
    }
    const kept = Object.fromEntries(Object.keys(own).map((name) => [name, `\${${name}}`]));
    try {
      return fillReferences(String(value), { ...this.#scope, env: { ...kept, ...env } });
    } catch (cause) {
      throw cause instanceof UserError ? Object.assign(this.#error(path, cause.message), { cause }) : cause;
    }
  }

  #value(path: Path): unknown {
    return valueAt(this.file.value, [...this.at, ...path]);
  }

  #keep(name: string, value: string): void {
    this.secrets.push(...secretsInValue(name, value));
  }

  #warn(path: Path, problem: string): void {
    this.warnings.push(this.#error(path, problem).message);
  }

  #error(path: Path, problem: string): UserError {
    const place = this.file.locate([...this.at, ...path]);
    return new UserError(`${place}: ${formatPath([this.at.at(-1)!, ...path])}: ${problem}.`);
  }
}

/** People paste the key itself where its variable's name belongs. */
function unset(variable: string): string {
  return /^[A-Z_][A-Z\d_]*$/.test(variable)
    ? `the variable ${variable} is not set`
    : "it names no variable that is set";
}
