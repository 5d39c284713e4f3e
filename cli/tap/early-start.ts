// Clients drop a server that is slow to start. Whatever this file imports, the server waits for.
import { GROUPED } from "../../mcp/client/process-group.ts";
import { isGranted, keepOnlyNeeds } from "../permissions.ts";
import { OwnStdio } from "./own-stdio.ts";

const SWITCHES = ["--stdio", "--quiet", "--compact", "--omit-user-text"];
const WITH_VALUE = ["--log", "--log-max-mb", "--log-keep", "--max-request-mb", "--server", "--otlp"];

/**
 * Starts the server of `tap --stdio` and relays its handshake. Resolves when it is time to load the rest, and to
 * nothing where the command line or the spawn is left for the full command to explain.
 */
export async function startEarly(args: string[]): Promise<OwnStdio | undefined> {
  const [program, ...words] = serverCommand(args);
  if (!program || !isGranted("env") || !isGranted("run")) return;
  keepOnlyNeeds("tap");
  const own = new OwnStdio();
  let child: Deno.ChildProcess;
  try {
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    child = new Deno.Command(program, { args: words, ...pipes, detached: GROUPED }).spawn();
  } catch {
    own.releaseSignals();
    return;
  }
  await own.giveTo(child).backlog.due;
  return own;
}

/** The words after `--`, where all before it are flags of a tap on stdio. */
export function serverCommand(args: string[]): string[] {
  for (let at = 1; at < args.length; at++) {
    const word = args[at]!;
    if (word === "--") return args.slice(at + 1);
    if (WITH_VALUE.includes(word)) at++;
    else if (!SWITCHES.includes(word) && !WITH_VALUE.includes(word.split("=")[0]!)) break;
  }
  return [];
}
