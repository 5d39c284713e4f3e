// All else is loaded on demand: `tap --stdio` starts its server first.
import { askForPermissions, isGranted } from "./cli/permissions.ts";

// A bare `deno run` of the source could not load the rest without asking.
if (import.meta.url.endsWith(".ts") && !isGranted("env") && !isGranted("read")) {
  console.error(askForPermissions(Deno.args[0]));
  Deno.exit(2);
}
// A client may not wait for a server that is slow to start, so this loads nothing else.
if (Deno.args[0] === "run" && Deno.args[1] === "--pipe-to") {
  Deno.exit(await (await import("./cli/run/stdio-pipe.ts")).pipeStdio(Number(Deno.args[2])));
}
// A tap starts this module again as the worker that diagnoses its rows.
const isWorker = "WorkerGlobalScope" in globalThis;
const early = Deno.args[0] === "tap" && !isWorker
  ? await (await import("./cli/tap/early-start.ts")).startEarly(Deno.args)
  : undefined;
const { run, runWorker } = await import("./cli/program.ts");
if (isWorker) await runWorker();
else {
  const code = await run(Deno.args, early);
  // A tap that ran has exited as its server did. This one was refused.
  early?.relay?.signal("SIGKILL");
  Deno.exit(code);
}
