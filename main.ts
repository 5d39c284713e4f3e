import { run } from "./cli/program.ts";

Deno.exit(await run(Deno.args));
