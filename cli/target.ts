import { type Command, Option } from "commander";
import { hideSecrets, withoutLoginAndQuery } from "../base/credentials.ts";
import { UserError } from "../base/errors.ts";
import { printable, quote } from "../base/text.ts";
import { connect, DEFAULT_TIMEOUT_MS } from "../mcp/client/connect.ts";
import type { Connection, ConnectOptions, Target } from "../mcp/client/connection.ts";
import { type Revision, REVISIONS } from "../mcp/revisions.ts";
import { collect, KNOWN_SECRETS, positiveSeconds } from "./command.ts";
import { keptLogins } from "./login/kept-logins.ts";
import { splitWords } from "../base/split-words.ts";

export interface ConnectionFlags {
  header?: string[];
  timeout: number;
  revision?: Revision;
  /** No flag: `call` sets it at a terminal. */
  elicit?: ConnectOptions["elicit"];
}

/** The exit code for each signal, as shells report it. Windows has only the first. */
const STOP_SIGNALS = { SIGINT: 130, ...Deno.build.os !== "windows" && { SIGTERM: 143, SIGHUP: 129 } };

/** For a command whose first word is a server. `rest` shows the words after it, such as `TOOL`. */
export function addTarget(command: Command, rest = ""): Command {
  const words = rest && ` ${rest}`;
  command.usage(
    `[options] URL${words}\n       toolcall-lab ${command.name()} [options] --stdio${words} -- CMD…`,
  )
    .argument("[words...]")
    .option("--stdio", "start the command after -- and speak to it on stdio");
  return addConnectionFlags(command);
}

export function addConnectionFlags(command: Command): Command {
  return command
    .option("-H, --header <header>", 'send "Name: value" with each HTTP request (repeatable)', collect)
    .option(
      "--timeout <seconds>",
      "wait this long for each answer",
      positiveSeconds,
      DEFAULT_TIMEOUT_MS / 1000,
    )
    .addOption(new Option("--revision <date>", "speak only this protocol revision").choices(REVISIONS));
}

/** The server that a command set up by `addTarget` was given, and its other words. */
export function readTarget(command: Command): { target: Target; rest: string[] } {
  // Commander merges the words on both sides of --.
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const dashes = rawArgs.indexOf("--");
  if (dashes !== -1) {
    const program = rawArgs.slice(dashes + 1);
    const rest = command.args.slice(0, command.args.length - program.length);
    if (!program[0]) throw new UserError("Give the server's command after --.");
    if (/^https?:\/\//i.test(rest[0] ?? "")) {
      throw new UserError("Give a URL or a command after --, not both.");
    }
    return { target: { command: program }, rest };
  }
  const [first, ...rest] = command.args;
  if (first === undefined) {
    throw new UserError("Give the server: a URL such as http://127.0.0.1:8000/mcp, or a command after --.");
  }
  const target = parseTarget(first);
  if (command.opts().stdio && "url" in target) {
    throw new UserError("--stdio takes a command after --, not a URL.");
  }
  return { target, rest };
}

/** A URL, or a command line in one word. */
export function parseTarget(given: string): Target {
  const text = given.trim();
  const shown = withoutLoginAndQuery(text);
  if (/^https?:|^[a-z][\w+.-]*:\/\//i.test(text)) {
    const url = URL.parse(text);
    if (url && /^https?:$/.test(url.protocol)) return { url };
    throw new UserError(`${quote(shown)} is not a valid http:// or https:// URL.`);
  }
  if (/^(localhost|\d+(\.\d+){3}|\[[\da-f:]+\]|[\w.-]+(?=:\d))(:\d+)?(\/\S*)?$/i.test(text)) {
    throw new UserError(`${quote(shown)} has no scheme. Did you mean ${quote(`http://${shown}`)}?`);
  }
  const command = splitWords(text);
  if (!command[0]) throw new UserError("The server is empty. Give a URL or a command.");
  return { command };
}

/** Connects, does the work and closes, also when the work fails or the user interrupts it. */
export async function withConnection<T>(
  target: Target,
  flags: ConnectionFlags,
  work: (connection: Connection) => Promise<T>,
  options: Pick<ConnectOptions, "fetch"> = {},
): Promise<T> {
  return await withConnections([target], flags, ([connection]) => work(connection!), options);
}

/** The same for several servers, all of which have to answer. */
export async function withConnections<T>(
  targets: Target[],
  flags: ConnectionFlags,
  work: (connections: Connection[]) => Promise<T>,
  options: Pick<ConnectOptions, "fetch"> = {},
): Promise<T> {
  return await withConnectOptions(targets, flags, async (given) => {
    const connections: Connection[] = [];
    try {
      for (const target of targets) connections.push(await connect(target, { ...options, ...given }));
      return await work(connections);
    } finally {
      await Promise.all(connections.map((connection) => connection.close()));
    }
  });
}

/** For work that connects by itself. An interrupt aborts the signal, and exits once the work has ended. */
export async function withConnectOptions<T>(
  targets: Target | Target[],
  flags: ConnectionFlags,
  work: (options: ConnectOptions & { timeoutMs: number }) => Promise<T>,
): Promise<T> {
  const origins = new Set(
    [targets].flat().flatMap((target) => "url" in target ? new URL(target.url).origin : []),
  );
  if (flags.header && origins.size > 1) warn("Each --header is sent to all the HTTP servers.");
  if (flags.header && origins.size === 0 && [targets].flat().length > 0) {
    throw new UserError(
      "--header is for HTTP servers. A stdio server gets this command's environment instead.",
    );
  }
  const headers = parseHeaders(flags.header ?? []);
  const authorize = origins.size > 0 ? await keptLogins(flags.timeout * 1000, warn) : undefined;
  const interrupt = new AbortController();
  const listeners = Object.entries(STOP_SIGNALS)
    .map(([name, code]) => [name as Deno.Signal, () => interrupt.abort(code)] as const);
  for (const [name, listener] of listeners) Deno.addSignalListener(name, listener);
  try {
    const { timeout, revision, elicit } = flags;
    return await work({
      authorize,
      elicit,
      headers,
      timeoutMs: timeout * 1000,
      revision,
      signal: interrupt.signal,
      warn,
    });
  } finally {
    for (const [name, listener] of listeners) Deno.removeSignalListener(name, listener);
    if (interrupt.signal.aborted) Deno.exit(interrupt.signal.reason);
  }
}

export function warn(message: string): void {
  console.error(printable(hideSecrets(`Warning: ${message}`, KNOWN_SECRETS)));
}

/** Errors give the position and never the value, which may be a secret. */
function parseHeaders(lines: string[]): Headers {
  const headers = new Headers();
  for (const [index, line] of lines.entries()) {
    const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
    if (name === undefined || value === undefined) {
      throw new UserError(
        `Header ${index + 1} is not in the form "Name: value". Put the whole of it in quotes.`,
      );
    }
    if (/[^\t -~\xa0-\xff]/.test(value.trim())) {
      throw new UserError(
        `The value of the header ${name} holds a line break or another character that HTTP forbids.`,
      );
    }
    headers.append(name, value.trim());
  }
  return headers;
}
