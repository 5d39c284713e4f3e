// The official TypeScript clients with a user who approves at once, as an application would run them.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const REDIRECT = "http://127.0.0.1:9/callback";
const INFO = { name: "oauth-test", version: "1" };

export const OAUTH_CLIENTS = {
  "SDK 1": { client: () => new OldClient(INFO), Transport: OldHttp },
  "SDK 2": { client: () => new Client(INFO), Transport: StreamableHTTPClientTransport },
  "SDK 2, stateless": {
    client: () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Transport: StreamableHTTPClientTransport,
  },
};

/** Keeps everything in memory, and reads the authorization server's redirect in place of a browser. */
export function approvingProvider({ client = undefined, headers = {} } = {}) {
  const kept = { client, tokens: undefined, verifier: undefined, discovery: undefined, callback: undefined };
  const secrets = [];
  return {
    kept,
    secrets,
    redirectUrl: REDIRECT,
    clientMetadata: {
      client_name: INFO.name,
      redirect_uris: [REDIRECT],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "client_secret_post",
    },
    clientInformation: () => kept.client,
    saveClientInformation(client) {
      kept.client = client;
      secrets.push(client.client_secret);
    },
    tokens: () => kept.tokens,
    saveTokens(tokens) {
      kept.tokens = tokens;
      secrets.push(tokens.access_token, tokens.refresh_token);
    },
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void secrets.push(kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (state) => void (kept.discovery = state),
    invalidateCredentials(what) {
      for (const key of what === "all" ? Object.keys(kept) : [what]) kept[key] = undefined;
    },
    async redirectToAuthorization(url) {
      const response = await fetch(url, { redirect: "manual", headers });
      const text = await response.text();
      if (response.status !== 302) throw new Error(`The browser shows ${text}`);
      kept.callback = new URL(response.headers.get("location")).searchParams;
      secrets.push(kept.callback.get("code"));
    },
  };
}

/** Connects. After each redirect the login is finished and the request is made again, `logins` times at most. */
export async function loggedIn(name, url, provider = approvingProvider(), { logins = 2, fetch } = {}) {
  const { client: newClient, Transport } = OAUTH_CLIENTS[name];
  let client, transport;
  async function attempt(action) {
    for (;;) {
      try {
        return await action();
      } catch (error) {
        const callback = provider.kept?.callback;
        if (!callback || logins-- === 0) throw error;
        provider.kept.callback = undefined;
        if (callback.has("error")) throw new Error(callback.get("error_description"));
        await transport.finishAuth(name === "SDK 1" ? callback.get("code") : callback);
      }
    }
  }
  await attempt(async () => {
    client = newClient();
    transport = new Transport(new URL(url), { authProvider: provider, fetch });
    await client.connect(transport);
    await client.listTools();
  }).catch(async (error) => {
    await client.close();
    throw error;
  });
  return {
    provider,
    call: (name = "echo", args = {}) => attempt(() => client.callTool({ name, arguments: args })),
    [Symbol.asyncDispose]: () => client.close(),
  };
}

export const ECHO = { tools: [{ name: "echo", description: "Echoes", inputSchema: { type: "object" } }] };
