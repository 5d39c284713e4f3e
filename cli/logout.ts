import { DEFAULT_TIMEOUT_MS } from "../mcp/client/connect.ts";
import { labelOf } from "../mcp/client/http-faults.ts";
import { isLogin, LoginFile, secretsOf } from "../mcp/client/oauth/login-file.ts";
import { revoke } from "../mcp/client/oauth/renew.ts";
import { describeOAuthFailure } from "../mcp/client/oauth/requests.ts";
import { printJson, type Register } from "./command.ts";
import { requireLoginsPath } from "./login/place.ts";
import { serverUrl } from "./login/server-url.ts";
import { printLine } from "./process.ts";
import { warn } from "./target.ts";

export const register: Register = (command) => {
  command.argument("<url>", "the MCP server")
    .option("--json", "print one JSON document")
    .action(async (word: string, { json }: { json?: boolean }) => {
      const url = serverUrl(word);
      const login = await new LoginFile(requireLoginsPath()).remove(url);
      const revoked = isLogin(login) && await revoke(login, DEFAULT_TIMEOUT_MS).catch((error) => {
        warn(`The tokens were not revoked. ${describeOAuthFailure(error, secretsOf(login))}`);
        return false;
      });
      const [server, removed] = [labelOf(url), login !== undefined];
      if (json) return printJson({ v: 1, server, removed, revoked });
      const tokens = revoked ? "revoked" : "deleted here, and good until they expire";
      printLine(
        removed ? `Logged out of ${server}. Its tokens are ${tokens}.` : `There is no login to ${server}.`,
      );
    });
};
