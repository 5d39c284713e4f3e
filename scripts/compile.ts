// deno task compile [DENO'S FLAGS]. Writes dist/toolcall-lab. Exit 0 is no proof that it works: run deno task smoke.
import { permissionFlags } from "../cli/permissions.ts";

const flags = [...permissionFlags(), "--frozen", "--exclude-unused-npm", "--output", "dist/toolcall-lab"];
const args = ["compile", ...flags, ...Deno.args, "main.ts"];
Deno.exit((await new Deno.Command(Deno.execPath(), { args }).spawn().status).code);
