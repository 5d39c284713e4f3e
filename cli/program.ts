import { Command, CommanderError } from "commander";
import { hideSecrets } from "../base/credentials.ts";
import { reasonOf, UserError } from "../base/errors.ts";
import { didYouMean, printable, quote } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { JOBS } from "../web/jobs.ts";
import { KNOWN_SECRETS, type Register } from "./command.ts";
import { addExamples } from "./examples.ts";
import { trustExtraCertificates } from "./extra-certificates.ts";
import { type CommandWord, keepOnlyNeeds } from "./permissions.ts";
import { warnOfRepeatedFlags } from "./repeated-flags.ts";
import type { OwnStdio } from "./tap/own-stdio.ts";

/** Each command is loaded on demand, so that none pays for another's dependencies. */
export const COMMANDS: Record<CommandWord, [summary: string, load: () => Promise<{ register: Register }>]> = {
  serve: ["Serve mock MCP tools and a mock model (the default)", () => import("./serve/command.ts")],
  run: ["Run any agent, trace it, and name what broke", () => import("./run/command.ts")],
  drill: ["Run an agent against the mocks under each quirk and fault", () => import("./drill/command.ts")],
  tap: ["Stand between a real client and real servers, and record", () => import("./tap/command.ts")],
  why: ["Name the first stage that broke in each turn of a trace", () => import("./why/command.ts")],
  record: ["Make a mock file from a real server or a trace", () => import("./record/command.ts")],
  diff: [
    "Say what changed between two servers or mock files, and what breaks",
    () => import("./diff/command.ts"),
  ],
  list: ["List the tools of any MCP server", () => import("./list/command.ts")],
  call: ["Call one tool of any MCP server", () => import("./call/command.ts")],
  doctor: [
    "Check any MCP server or mock file, without calling its tools",
    () => import("./doctor/command.ts"),
  ],
  login: ["Log in to an MCP server with OAuth", () => import("./login/command.ts")],
  logout: ["Forget the login to an MCP server", () => import("./logout.ts")],
  chat: ["Run one turn as a chat client, and show each hop", () => import("./chat/command.ts")],
  verify: ["Check a mock file's expectations against a trace or a lab", () => import("./verify.ts")],
  config: ["Print the settings that connect a chat client or a coding agent", () => import("./config.ts")],
  search: ["Rank a catalog's tools for a query, inside a budget", () => import("./search/command.ts")],
  eval: ["Run or replay an experiment on tool calling", () => import("./eval/command.ts")],
  judge: [
    "Score a back end's structured judgments and their calibration",
    () => import("./judge/command.ts"),
  ],
  report: ["Write a static site about the lab and its runs", () => import("./report/command.ts")],
  trace: ["List, show, search and export traces", () => import("./trace/command.ts")],
};

const PROGRAM_WORDS = ["help", "-h", "--help", "-V", "--version"];

/** Runs a command line and returns its exit code. `early` holds the server that `tap --stdio` has started. */
export async function run(args: string[], early?: OwnStdio): Promise<number> {
  let exitCode = 0;
  try {
    const words = withCommand(args);
    const chosen = words[0] === "help" ? words[1] : words[0];
    const program = new Command("toolcall-lab").version(VERSION).enablePositionalOptions().exitOverride()
      .description("Mock, trace and diagnose LLM-to-MCP tool calls.")
      .commandsGroup("Help:").helpCommand("help [command]", "Show a command's flags and examples")
      .addHelpText(
        "after",
        ["\nExamples:", ...JOBS.map(({ examples }) => `  toolcall-lab ${examples[0]}`)].join("\n"),
      )
      .showHelpAfterError("Add --help to see the usage.");
    for (const { title, commands } of JOBS) {
      for (const name of commands) {
        program.command(name).description(COMMANDS[name][0]).helpGroup(`${title}:`);
      }
    }
    const command = program.commands.find((one) => one.name() === chosen);
    if (command) {
      keepOnlyNeeds(chosen as CommandWord);
      trustExtraCertificates();
      (await COMMANDS[chosen as CommandWord][1]()).register(command, (code) => exitCode = code, early);
      warnOfRepeatedFlags(command);
      addExamples(command);
    }
    await program.parseAsync(words, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const message = error instanceof UserError ? error.message : `Failed: ${reasonOf(error)}`;
    console.error(printable(hideSecrets(message, KNOWN_SECRETS)));
    return 2;
  }
}

export async function runWorker(): Promise<void> {
  (await import("./tap/verdict-worker.ts")).serveVerdicts();
}

function withCommand(args: string[]): string[] {
  const first = args[0];
  if (first !== undefined && (Object.hasOwn(COMMANDS, first) || PROGRAM_WORDS.includes(first))) return args;
  if (first === undefined || /^-|[./\\]/.test(first)) return ["serve", ...args];
  const names = Object.keys(COMMANDS);
  throw new UserError(
    `There is no command ${quote(first)}.${didYouMean(first, names)} The commands are: ${names.join(", ")}.`,
  );
}
