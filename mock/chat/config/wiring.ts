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
}

export const SERVER_NAME = "lab";

/** Clients refuse an empty key, also for an endpoint that wants none. */
export const NO_KEY = "none";

/** The token is never the API key, since a tap would pass that on to the provider. */
export function withToken(headers: Record<string, string>, { token }: Wiring): Record<string, string> {
  return { ...headers, ...token !== undefined && { "X-Lab-Token": token } };
}
