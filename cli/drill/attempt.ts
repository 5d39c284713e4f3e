import { join } from "node:path";
import { startRun } from "../../app/run.ts";
import { UserError } from "../../base/errors.ts";
import type { DrillCase } from "../../experiments/drill/cases.ts";
import { QuirkProbe } from "../../experiments/drill/quirk-probe.ts";
import { type DrillRun, drillRun } from "../../experiments/drill/run.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import { readTrace } from "../../trace/read/read-trace.ts";
import { labScope } from "../../node/scope.js";
import { sdkKeyVariables } from "../../wires/sdk-urls.ts";
import { DUMMY_KEY, programEnvironment } from "../run/environment.ts";
import type { Environment, UserNetwork } from "../run/network.ts";
import { wrapSettings } from "../run/settings.ts";
import { warn } from "../target.ts";
import { thisProgram } from "../this-program.ts";
import { variablesOf } from "../variables.ts";
import { runInGroup } from "./process-group.ts";
import { serveStandIns } from "./stdio.ts";

const ARTICLE = {
  title: "Yokohama",
  extract: "Yokohama is a city in Japan.\n\n== Geography ==\nIt lies on Tokyo Bay.",
};

/** What all runs of a drill share. */
export interface Program {
  words: string[];
  env: Environment;
  network: UserNetwork;
  mocks: string[];
  config?: string;
  limitMs: number;
  stop: AbortSignal;
}

/** Runs the program once, against mocks and a proxy of its own. With no case, nothing goes wrong. */
export async function attempt(
  program: Program,
  log: string,
  planted?: DrillCase,
): Promise<DrillRun & { notes: Set<string> }> {
  const { words, network, mocks, config, limitMs, stop } = program;
  stop.throwIfAborted();
  Deno.writeTextFileSync(log, "");
  await using stack = new AsyncDisposableStack();
  const folder = Deno.makeTempDirSync({ prefix: "toolcall-lab-run-" });
  stack.defer(() => Deno.remove(folder, { recursive: true }).catch(() => {}));
  // Without a fixture, the built-in tools would read the real Wikipedia.
  const wikipediaFixture = join(folder, "wikipedia.json");
  Deno.writeTextFileSync(wikipediaFixture, JSON.stringify({ query: { pages: [ARTICLE] } }));
  const secrets: string[] = [];
  const servers = stack.use(
    await startRun({
      log,
      omitUserText: false,
      upstreams: [],
      mocks,
      labOptions: { wikipediaFixture },
      network: { ...network, sealed: true },
      secrets,
    }),
  );
  const [app, mcpUrl] = [servers.app!, servers.mcpUrls[0]!.url];
  const probe = new QuirkProbe(planted?.kind === "quirk" ? planted.name : undefined);
  if (planted?.kind !== "fault") app.model.intercept = probe.intercept;
  else await labScope(app.admin, new URL(mcpUrl).origin).addFaults(...planted.faults);
  app.model.improvises = planted !== undefined;
  const { port } = stack.use(await serveStandIns(app));
  const { command, env, notes } = await wrapSettings({
    command: words,
    config,
    cwd: Deno.cwd(),
    env: programEnvironment(withoutKeys(program.env), servers, network, folder),
    folder,
    log,
    mcpUrl,
    isMock: true,
    replayed: servers.stdioPorts,
    standIn: [...thisProgram("drill"), "drill", `--stand-in=${port}`],
    secrets,
  });
  if (notes.length > 0) {
    throw new UserError(`Cannot drill: a real stdio server might be started. ${notes[0]}`);
  }

  const ending = await runInGroup(command, env, limitMs, stop);
  await stack.disposeAsync();
  const entries = Deno.statSync(log).size > 0 ? await Array.fromAsync(readTrace(log, { warn })) : [];
  return { ...await drillRun(ending, entries, [...probe.biting.values()]), notes: servers.proxy.notes };
}

/** The environment with a dummy for each credential, in case the program goes round the proxy. */
function withoutKeys(env: Environment): Environment {
  const kept = Object.entries(env).filter(([name]) => !variablesOf("log").includes(name));
  return Object.fromEntries(kept.map(([name, value]) => [
    name,
    sdkKeyVariables().includes(name) ? DUMMY_KEY : secretsOfProgram({ [name]: value }).reduce(
      (text, secret) => text.replaceAll(secret, DUMMY_KEY),
      value,
    ),
  ]));
}
