import { InvalidArgumentError, Option } from "commander";
import { UserError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { DEFAULT_TIMEOUT_MS } from "../../mcp/client/connect.ts";
import { labelOf } from "../../mcp/client/http-faults.ts";
import { logIn } from "../../mcp/client/oauth/log-in.ts";
import { type Login, LoginFile } from "../../mcp/client/oauth/login-file.ts";
import { isRenewable } from "../../mcp/client/oauth/renew.ts";
import { collect, positiveSeconds, printJson, type Register } from "../command.ts";
import { printLine } from "../process.ts";
import { requireLoginsPath } from "./place.ts";
import { serverUrl } from "./server-url.ts";
import { TerminalUserAgent } from "./user-agent.ts";

interface Flags {
  scope?: string[];
  browser: boolean;
  clientId?: string;
  clientSecretEnv?: string;
  clientCredentials?: boolean;
  redirectUrl?: string;
  timeout: number;
  json?: boolean;
}

export const register: Register = (command) => {
  command.argument("<url>", "the MCP server")
    .option("--scope <scopes>", "ask for these OAuth scopes too (repeatable)", collect)
    .option("--no-browser", "only print the address to open")
    .option("--client-id <id>", "a client that is registered already, or the URL of its metadata document")
    .option("--client-secret-env <name>", "the variable that holds that client's secret")
    .option("--redirect-url <url>", "the redirect URL that is registered for that client", absoluteUrl)
    .addOption(
      new Option("--client-credentials", "log in as the client itself, with no user")
        .conflicts(["redirectUrl", "browser"]),
    )
    .option(
      "--timeout <seconds>",
      "wait this long for each answer",
      positiveSeconds,
      DEFAULT_TIMEOUT_MS / 1000,
    )
    .option("--json", "print one JSON document")
    .action(async (word: string, flags: Flags) => {
      const server = serverUrl(word);
      const file = new LoginFile(requireLoginsPath());
      const { client, redirectUrl, withoutUser } = chooseClient(flags, file.get(server));
      const opens = flags.browser && Deno.stderr.isTerminal();
      await using userAgent = withoutUser ? undefined : new TerminalUserAgent(redirectUrl, opens);
      const scope = flags.scope?.join(" ");
      const login = await logIn(server, { file, client, userAgent, scope, timeoutMs: flags.timeout * 1000 });
      report(labelOf(server), login, file.path, flags);
    });
};

/** Without a client in the flags, one that the last login was given is taken again. */
function chooseClient(
  { clientId, clientSecretEnv, clientCredentials, redirectUrl }: Flags,
  earlier?: Login,
): { client?: Login["client"]; redirectUrl?: string; withoutUser?: boolean } {
  if (clientCredentials && !(clientId && clientSecretEnv)) {
    throw new UserError("--client-credentials needs --client-id and --client-secret-env.");
  }
  if (clientId === "") throw new UserError("--client-id is empty.");
  if (clientId === undefined) {
    if (clientSecretEnv !== undefined) throw new UserError("--client-secret-env needs --client-id.");
    if (!earlier?.preRegistered) return { redirectUrl };
    redirectUrl ??= earlier.redirectUrl;
    return { client: earlier.client, redirectUrl, withoutUser: !redirectUrl };
  }
  const secret = clientSecretEnv === undefined ? undefined : Deno.env.toObject()[clientSecretEnv];
  if (clientSecretEnv !== undefined && !secret) {
    // It is not named, since the secret itself may have been given.
    throw new UserError(
      "The variable that --client-secret-env names is not set. Give its name, not its value.",
    );
  }
  return {
    client: { client_id: clientId, client_secret: secret },
    redirectUrl,
    withoutUser: clientCredentials,
  };
}

function report(server: string, login: Login, file: string, { json }: Flags): void {
  const scope = login.tokens.scope ?? login.scope;
  const renews = isRenewable(login);
  if (json) {
    return printJson({ v: 1, server, issuer: login.discovery.authorizationServerUrl, scope, renews, file });
  }
  printLine(printable(`Logged in to ${server}${scope ? ` with the scope ${scope}` : ""}.`));
  console.error(printable(`The login is kept in ${file}.${renews ? "" : " It has no refresh token."}`));
}

function absoluteUrl(text: string): string {
  if (URL.parse(text)?.host) return text;
  throw new InvalidArgumentError("Give a whole URL, such as http://localhost:8976/callback.");
}
