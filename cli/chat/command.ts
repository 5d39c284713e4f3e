import { type Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import type { Connection, Target } from "../../mcp/client/connection.ts";
import { ChatClient } from "../../mock/chat/client.ts";
import { openModel } from "../../wires/client/model.ts";
import { joinServers } from "../../mock/chat/join-servers.ts";
import { DEFAULT_MAX_ROUNDS } from "../../mock/chat/loop.ts";
import { captureOptions } from "../../mock/chat/mcp-capture.ts";
import { IN_PROCESS_URL } from "../../mock/chat/send.ts";
import { Tape } from "../../mock/chat/tape.ts";
import type { ChatTurn, Hop } from "../../mock/chat/types.ts";
import { printLine } from "../process.ts";
import { addBrowserFlags, type BrowserFlags, chatInBrowser, checkMode } from "./browser.ts";
import { describeEnd, describeHop, describeSetup } from "./hops.ts";
import { addLabFlags, type LabFlags, openLab, openLog } from "./lab.ts";
import { collect, type ExitCode, printJson, type Register, wholeNumber } from "../command.ts";
import { addModelFlags, type ModelFlags, readModelFlags } from "../model-flags.ts";
import {
  addConnectionFlags,
  type ConnectionFlags,
  parseTarget,
  readTarget,
  withConnections,
} from "../target.ts";

interface Flags extends ConnectionFlags, ModelFlags, LabFlags, BrowserFlags {
  mcp?: string[];
  system?: string;
  toolChoice?: string;
  stream: boolean;
  maxRounds: number;
  chatId?: string;
  json?: boolean;
}

const HELP = `
Without --mcp the tools, and without --model the model, are those of a lab inside this process.`;

export const register: Register = (command, finish) => {
  command.usage("[options] PROMPT [-- CMD…]").argument("[words...]")
    .option("--mcp <url>", "an MCP server: its URL, or its command in one word (repeatable)", collect);
  addModelFlags(addConnectionFlags(command))
    .option("--system <text>", "the system prompt")
    .option("--tool-choice <choice>", "auto, none, required, or the name of a tool")
    .option("--no-stream", "ask for whole replies")
    .option(
      "--max-rounds <n>",
      "how many times the model may be asked",
      wholeNumber(1, 256),
      DEFAULT_MAX_ROUNDS,
    )
    .option("--chat-id <id>", "the id that both wires carry (default: a new one)");
  addLabFlags(command);
  addBrowserFlags(command);
  command.option("--json", "print the turn as one JSON document").addHelpText("after", HELP)
    .action(async (_words: string[], flags: Flags) => {
      const { prompt, targets } = readWords(command, flags);
      checkMode(command, targets.length > 0);
      if (flags.client !== undefined) finish(await chatInBrowser(flags.client, prompt, flags));
      else finish(report(await chat(prompt, targets, flags), flags));
    });
};

function readWords(command: Command, { mcp }: Flags): { prompt: string; targets: Target[] } {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const dashes = rawArgs.indexOf("--");
  // With nothing before it, -- only protects a prompt that begins with a hyphen.
  const namesCommand = dashes !== -1 && command.args.length > rawArgs.length - dashes - 1;
  if (namesCommand && mcp !== undefined) throw new UserError("Give --mcp or a command after --, not both.");
  const { target, rest } = namesCommand ? readTarget(command) : { target: undefined, rest: command.args };
  const targets = target ? [target] : [...new Set(mcp)].map(parseTarget);
  if (rest.length > 1) throw new UserError("Give the prompt as one argument: put it in quotes.");
  if (!rest[0]?.trim()) throw new UserError('Give a prompt, such as "Find municipalities named Yokohama".');
  return { prompt: rest[0], targets };
}

async function chat(prompt: string, targets: Target[], flags: Flags): Promise<ChatTurn> {
  const inProcess = targets.length === 0;
  using log = openLog(flags);
  await using lab = await openLab(flags, !inProcess);
  const endpoint = readModelFlags(flags, { url: IN_PROCESS_URL, fetch: lab });
  const chatId = flags.chatId ?? mintId("chat_");
  const setup = new Tape({ ...log, chatId });
  const show = (text: string): void => {
    if (!flags.json) printLine(text);
  };

  async function converse(connections: Connection[]): Promise<ChatTurn> {
    const connection = connections.length === 1 ? connections[0]! : joinServers(connections);
    const client = await ChatClient.over(connection, setup);
    show(describeSetup(client, connections, inProcess));
    const model = await openModel(endpoint, { chatId, watcher: setup, signal: connection.closed });
    const { system, toolChoice, stream, maxRounds } = flags;
    const onHop = (hop: Hop): void => show(describeHop(hop, model.name));
    return await client.turn({ prompt, model, system, toolChoice, stream, maxRounds, onHop });
  }

  try {
    const servers = inProcess ? [{ url: `${IN_PROCESS_URL}/mcp` }] : targets;
    return await withConnections(
      servers,
      flags,
      converse,
      captureOptions(setup, inProcess ? lab : undefined),
    );
  } finally {
    await setup.settle();
  }
}

function report(turn: ChatTurn, { json }: Flags): ExitCode {
  if (json) printJson({ ...turn, rows: undefined });
  const silence = turn.findings.find(({ kind }) => kind === "model_unreachable" || kind === "model_timeout");
  if (silence && turn.rounds === 0) throw new UserError(silence.message);
  if (!json) printLine(describeEnd(turn));
  return turn.findings.length > 0 ? 1 : 0;
}
