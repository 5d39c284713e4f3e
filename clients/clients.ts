import { UserError } from "../base/errors.ts";
import { didYouMean, quote } from "../base/text.ts";
import { aiSdk } from "./ai-sdk.ts";
import { claudeCode } from "./claude-code.ts";
import { claudeDesktop } from "./claude-desktop.ts";
import type { Client, ClientPart, ClientWith } from "./client.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { geminiCli } from "./gemini-cli.ts";
import { googleAdk } from "./google-adk.ts";
import { langChainJs, langChainPython } from "./langchain.ts";
import { libreChat } from "./librechat.ts";
import { mcpPythonSdk } from "./mcp-sdks.ts";
import { openWebUi } from "./open-webui.ts";
import { openAiAgentsJs, openAiAgentsPython } from "./openai-agents.ts";
import { opencode } from "./opencode.ts";
import { pydanticAi } from "./pydantic-ai.ts";
import { qwenCode } from "./qwen-code.ts";
import { smolagents } from "./smolagents.ts";
import { strands } from "./strands.ts";
import { vsCode } from "./vscode.ts";

export const CLIENTS: readonly Client[] = [
  openWebUi,
  libreChat,
  claudeDesktop,
  codex,
  geminiCli,
  qwenCode,
  opencode,
  claudeCode,
  vsCode,
  cursor,
  openAiAgentsPython,
  openAiAgentsJs,
  pydanticAi,
  aiSdk,
  langChainPython,
  langChainJs,
  smolagents,
  googleAdk,
  strands,
  mcpPythonSdk,
];

export const SUFFIX_DELIMITERS: string[] = CLIENTS.flatMap((client) => client.suffixDelimiter ?? []);

export function clientsWith<Part extends ClientPart>(part: Part): ClientWith<Part>[] {
  return CLIENTS.filter((client): client is ClientWith<Part> => client[part] !== undefined);
}

export function clientIds(part: ClientPart): string[] {
  return clientsWith(part).map(({ id }) => id);
}

/** The client that a user means by a name, among those that have a part. */
export function clientNamed<Part extends ClientPart>(name: string, part: Part): ClientWith<Part> {
  const client = clientsWith(part).find(({ id, aliases = [] }) =>
    [id, ...aliases].map(squash).includes(squash(name))
  );
  if (client) return client;
  const ids = clientIds(part);
  throw new UserError(
    `There is no client ${quote(name)} for this command.${didYouMean(name, ids)} ` +
      `The clients are: ${ids.join(", ")}.`,
  );
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[\s._-]/g, "");
}
