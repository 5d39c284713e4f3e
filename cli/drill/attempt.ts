import { join } from "node:path";
import { startRun } from "../../app/run.ts";
import { openStdioSockets } from "../../app/stdio-sockets.ts";
import { UserError } from "../../base/errors.ts";
import { SERVER_NAME } from "../../clients/config.ts";
import type { DrillCase } from "../../experiments/drill/cases.ts";
import { QuirkProbe } from "../../experiments/drill/quirk-probe.ts";
import { type DrillRun, drillRun } from "../../experiments/drill/run.ts";
import type { Mock } from "../../mock/server/mock.ts";
import { reportText } from "../../mock/verify/render.ts";
import { verify } from "../../mock/verify/verify.ts";
import { secretHider, secretsOfProgram } from "../../trace/known-secrets.ts";
import { readTrace } from "../../trace/read/read-trace.ts";
import { redactJson } from "../../trace/redact.ts";
import { labScope } from "../../node/scope.js";
import { sdkKeyVariables } from "../../wires/sdk-urls.ts";
import { DUMMY_KEY, programEnvironment } from "../run/environment.ts";
import type { Environment, UserNetwork } from "../run/network.ts";
import { pipeCommand } from "../run/replayed-servers.ts";
import { wrapSettings } from "../run/settings.ts";
import { warn } from "../target.ts";

import { variablesOf } from "../variables.ts";
import { runInGroup } from "./process-group.ts";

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
): Promise<DrillRun> {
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
  const { ports } = stack.use(await openStdioSockets(await app.recordedServers(), [SERVER_NAME]));
  const { command, env, notes, leftAlone } = await wrapSettings({
    command: words,
    config,
    cwd: Deno.cwd(),
    env: programEnvironment(withoutKeys(program.env), servers, network, folder),
    folder,
    log,
    mcpUrl,
    isMock: true,
    replayed: servers.stdioPorts,
    standIn: pipeCommand(ports.get(SERVER_NAME)!),
    secrets,
  });
  if (leftAlone) {
    throw new UserError(`Cannot drill: a real stdio server might be started. ${leftAlone}`);
  }

  const ending = await runInGroup(command, env, limitMs, stop);
  await stack.disposeAsync();
  // The output is saved, quoted, and compared with the answer in the trace, which is redacted.
  for (const stream of ["stdout", "stderr"] as const) {
    ending[stream] = JSON.parse(redactJson(secretHider(secrets)(JSON.stringify(ending[stream]))));
  }
  const entries = Deno.statSync(log).size > 0 ? await Array.fromAsync(readTrace(log, { warn })) : [];
  for (const note of [...notes, ...servers.proxy.notes]) warn(note);
  const unmet = planted || ending.code !== 0
    ? undefined
    : await unmetExpectations(app.mock?.expect ?? [], log);
  return { ...await drillRun(ending, entries, [...probe.biting.values()]), unmet };
}

async function unmetExpectations(expected: Mock["expect"], log: string): Promise<string | undefined> {
  const report = expected.length > 0 && Deno.statSync(log).size > 0 && await verify(expected, [log], {});
  return report && !report.ok ? reportText(report) : undefined;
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
