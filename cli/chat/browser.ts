import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { clientIds, clientNamed } from "../../clients/clients.ts";
import type { Observation, PageVisit } from "../../mock/chat/browser/observe.ts";
import { redacted } from "../../trace/redact.ts";
import { printLine } from "../process.ts";
import { line } from "./hops.ts";
import { openLog } from "./lab.ts";
import { readUrl } from "../client-flags.ts";
import { type ExitCode, printJson } from "../command.ts";
import { warn } from "../target.ts";

export interface BrowserFlags {
  client?: string;
  url?: string;
  email?: string;
  password?: string;
  expect?: string;
  browser?: string;
  headed?: boolean;
  log?: string;
  json?: boolean;
  timeout: number;
}

const OWN_FLAGS = {
  "--client <name>": `type the prompt into a real client's page: ${clientIds("page").join(" or ")}`,
  "--url <url>": "the client's page",
  "--email <email>": "the account, if the page asks for a login",
  "--password <password>": "its password",
  "--expect <text>": "text that the reply on the page must hold",
  "--browser <path>": "Chromium or Chrome (default: the one on PATH)",
  "--headed": "show the browser's window",
};
const SHARED_FLAGS = ["--timeout", "--log", "--compact", "--json"];

export function addBrowserFlags(command: Command): void {
  for (const [flag, help] of Object.entries(OWN_FLAGS)) command.option(flag, help);
}

/** Refuses a flag that would do nothing in the chosen way of chatting. */
export function checkMode(command: Command, hasServer: boolean): void {
  const inBrowser = command.opts().client !== undefined;
  const misfit = command.options.find((option) =>
    command.getOptionValueSource(option.attributeName()) === "cli" && !SHARED_FLAGS.includes(option.long!) &&
    Object.hasOwn(OWN_FLAGS, option.flags) !== inBrowser
  );
  if (inBrowser && (misfit || hasServer)) {
    const what = misfit?.long ?? "A server's command";
    throw new UserError(`${what} cannot go with --client, which uses the client's own model and servers.`);
  }
  if (misfit) {
    throw new UserError(`${misfit.long} needs --client ${clientIds("page").join(" or --client ")}.`);
  }
}

export async function chatInBrowser(client: string, prompt: string, flags: BrowserFlags): Promise<ExitCode> {
  const visit = readVisit(client, prompt, flags);
  using log = openLog(flags);
  const { launchBrowser } = await import("../../mock/chat/browser/launch.ts");
  const { observe } = await import("../../mock/chat/browser/observe.ts");
  const { browser: program, headed } = flags;
  await using browser = await launchBrowser({ program, headed, searchPath: Deno.env.get("PATH") });
  // Some of the selectors go by English labels.
  const page = await browser.newPage({ locale: "en-US" });
  const screenshots = log.path ? dirname(resolve(log.path)) : tmpdir();
  const seen = await observe(page, { ...visit, screenshots, warn });

  const kept = redacted(log.omitUserText ? withoutUserText(seen) : seen);
  await log.sink?.(kept.line, kept.row);
  if (flags.json) printJson(redacted(seen).row);
  else printLine(describe(redacted(seen).row as Observation));
  return seen.meta.antipattern_id ? 1 : 0;
}

function readVisit(
  name: string,
  prompt: string,
  flags: BrowserFlags,
): Omit<PageVisit, "screenshots" | "warn"> {
  const client = clientNamed(name, "page").id;
  const { url, email, password, expect, timeout } = flags;
  if (url === undefined) throw new UserError("Give the client's page, such as --url http://127.0.0.1:8080.");
  if ((email === undefined) !== (password === undefined)) {
    throw new UserError("Give both --email and --password, or neither.");
  }
  if (expect?.trim() === "") throw new UserError("--expect is empty, so any reply would hold it.");
  const account = email !== undefined && password !== undefined ? { email, password } : undefined;
  return { client, url: readUrl("--url", url), prompt, account, expect, timeoutMs: timeout * 1000 };
}

function withoutUserText(seen: Observation): Observation {
  return { ...seen, user_text_omitted: true, meta: { ...seen.meta, prompt: undefined } };
}

function describe({ chat_id, meta }: Observation): string {
  const { antipattern_id: id, detail, page_url, reply, notices, screenshot } = meta;
  return [
    line("page", page_url),
    chat_id && line("chat", chat_id),
    ...id
      ? [line("✗", `${id}: ${detail}`)]
      : [...notices.map((text) => line("notice", text)), line("✓", detail)],
    screenshot && line("saved", screenshot),
    reply && `\n${printable(reply)}`,
  ].filter(Boolean).join("\n");
}
