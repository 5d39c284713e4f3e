import { statOf } from "../../base/file-identity.ts";
import type { Authorize } from "../../mcp/client/connection.ts";
import { loginsPath } from "./place.ts";

/** A user who has never logged in loads none of the code for it. */
export async function keptLogins(
  timeoutMs: number,
  warn: (message: string) => void,
): Promise<Authorize | undefined> {
  const path = loginsPath();
  if (!path || !statOf(path)) return undefined;
  const { LoginFile } = await import("../../mcp/client/oauth/login-file.ts");
  const { withLogins } = await import("../../mcp/client/oauth/bearer.ts");
  return withLogins(new LoginFile(path), timeoutMs, warn);
}
