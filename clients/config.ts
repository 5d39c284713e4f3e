import type { Client } from "./client.ts";

/** What a client is to be connected to. */
export interface Wiring {
  mcp: URL;
  /** The command of a stdio server, for a client that would rather start one than be given `mcp`. */
  command?: string[];
  model: URL;
  modelName: string;
  apiKey?: string;
  token?: string;
  promptBased?: boolean;
}

export interface ClientConfig {
  /** The usual name of the file that `text` goes in. */
  file: string;
  settings: Record<string, unknown>;
  text: string;
  /** What the client takes only from its environment. */
  variables?: Record<string, string>;
}

export function jsonConfig(
  file: string,
  settings: Record<string, unknown>,
  variables?: Record<string, string>,
): ClientConfig {
  return { file, settings, text: JSON.stringify(settings, null, 2), variables };
}

export const SERVER_NAME = "lab";

/** Clients refuse an empty key, also for an endpoint that wants none. */
export const NO_KEY = "none";

/** The token is never the API key, since a tap would pass that on to the provider. */
export function withToken(headers: Record<string, string>, { token }: Wiring): Record<string, string> {
  return { ...headers, ...token !== undefined && { "X-Lab-Token": token } };
}

/** The member that carries the token, where there is one. */
export function tokenUnder(key: string, wiring: Wiring): Record<string, Record<string, string>> {
  return wiring.token === undefined ? {} : { [key]: withToken({}, wiring) };
}

/** For an SDK that adds the API's version to the URL itself. */
export function unversioned({ model }: Wiring): string {
  return model.href.replace(/(\/v1(beta)?)?\/*$/, "");
}

/** A system prompt that holds a model to the tools on offer, under the names that this client gives them. */
export function systemPrompt({ product, toolName }: Client, promptBased = false): string {
  const name = toolName(SERVER_NAME, "TOOL");
  const form = name === "TOOL" ? "" : ` They have the form ${name}: keep the whole of it.`;
  const rules = [
    "When a tool on offer can answer the request, call it at once. Do not announce the call, or answer from memory.",
    `Use only names from the list of tools, letter for letter.${form}`,
    // Prompt-based mode shows this prompt to the model twice: when it chooses, and when it answers.
    promptBased
      ? "When asked to choose tools, reply with the JSON object alone. When results are in the context, answer in words."
      : "Make each call through the tool-calling interface, never as text in your reply.",
    "Give every required argument, with the type that its schema names, and no argument that the schema lacks.",
    "Take values from the user's words or from earlier results. If a required one is in neither, ask for it.",
    "When no tool fits, call none, and say so.",
    "Answer from the results alone. If a tool failed or found nothing, say that, and make nothing up.",
  ];
  const role = `You are an assistant in ${product}, with tools from an MCP server.`;
  return [role, ...rules].join("\n- ");
}
