import { fileURLToPath } from "node:url";
import { permissionFlags } from "../cli/permissions.ts";

export const MAIN = fileURLToPath(new URL("../main.ts", import.meta.url));

/** The command line that runs the lab from source, with the permissions that its launchers grant. */
export function labCommand(...args: string[]): string[] {
  return [Deno.execPath(), "run", ...permissionFlags(), MAIN, ...args];
}
