import { load, prepare } from "../bench/load.ts";
import type { Section } from "../bench/report.ts";
import { Checks } from "./checks.ts";
import { ROOT } from "./fuzz/seeds.ts";
import {
  AGENT,
  agentEnv,
  answeredCalls,
  inTime,
  LOGS,
  padded,
  readLog,
  readRows,
  startFront,
} from "./peers.ts";
import { type Ended, type Options, runLab, type Server, startServer } from "./processes.ts";

const TRACE = `${ROOT}fixtures/clients/librechat-healthy.jsonl`;
const TRACKER = `${ROOT}examples/eval/tracker.yaml`;
const REFUSED = /^exit 2: [^]*Cannot write .*(too large|No space left)/;
const EARLIER = "<!DOCTYPE html>An earlier file";

export async function disk(scratch: string): Promise<Section> {
  const checks = new Checks();
  const env = await ownCache(scratch);
  const full = (fileBytes: number): Options => ({ env, fileBytes });

  for (const [kind, ...flags] of LOGS) {
    await checks.expect(
      `${[kind, ...flags].join(" ")} --log, full and then freed`,
      /^warned once, 50 of 50 new rows, torn 1, told the loss/,
      async () => {
        const log = `${kind}${flags}.jsonl`;
        await using server = await startFront(kind, ["--log", log, ...flags], [], full(100_000));
        const work = await prepare(server.port);
        const send = (calls: number, seed: string): Promise<unknown> =>
          inTime(load(padded(work, seed), 1, { calls }));
        await send(190, "early");
        // A compact log must not take this text for one that it holds.
        await send(10, "late");
        const before = answeredCalls(await readRows(log)).length;
        await free(server);
        await send(50, "late");
        const [rows, { torn }] = [await readRows(log), readLog(log)];
        const { stderr } = await server.stop();
        const warned = stderr.split("Cannot write the log").length === 2 ? "once" : stderr;
        const loss = stderr.includes(`Rows lost: ${200 - before}.`) ? "told the loss" : stderr;
        return `warned ${warned}, ${
          answeredCalls(rows).length - before
        } of 50 new rows, torn ${torn}, ${loss}`;
      },
    );
  }
  await checks.expect("serve --log /dev/full", /^exit 0: .*No space left.*Still serving/, async () => {
    await using server = await startServer(["serve", "--quiet", "--log", "/dev/full"], { devices: true });
    await call(server, 200);
    return await server.stop();
  });
  await checks.expect(
    "record of live calls, full and then freed",
    /^exit 0: [^]*next call tries again[^]*Kanagawa/,
    async () => {
      await using lab = await startServer(["serve", "--quiet"]);
      await using server = await startServer(
        ["record", `${lab.url}/mcp`, "--quiet", "--out", "live.yaml"],
        full(2 ** 20),
      );
      await setLimit(server, "1:");
      await call(server, 3);
      await free(server);
      return { ...await server.stop(), stdout: await Deno.readTextFile("live.yaml") };
    },
  );

  await Deno.writeTextFile("expect.yaml", "expect: [{ called: find_municipalities }]");
  const replacing: [file: string, args: string[]][] = [
    ["old.yaml", ["record", TRACE, "--force", "--out"]],
    ["old-eval.html", ["eval", "replay", TRACE, "--html"]],
    ["old-judge.html", ["judge", "run", "--html"]],
    ["old.xml", ["verify", "expect.yaml", TRACE, "--junit"]],
    ["old-run.yaml", ["record", TRACE, "--both-wires", "--force", "--out"]],
    ["old.jsonl", ["trace", "export", TRACE, "--out"]],
    ["old-diff.xml", ["diff", TRACKER, TRACKER, "--junit"]],
  ];
  for (const [file, args] of replacing) {
    await checks.expect(`${args[0]} ${args.at(-1)} keeps the earlier ${file}`, REFUSED, async () => {
      await Deno.writeTextFile(file, EARLIER);
      const ended = await runLab([...args, file], full(100));
      const litter = [...Deno.readDirSync(".")].some(({ name }) => name.endsWith(".tmp"));
      return await Deno.readTextFile(file) === EARLIER && !litter
        ? ended
        : "it was lost, or a draft was left";
    });
  }
  await using lab = await startServer(["serve", "--quiet"]);
  const agent = ["--", ...AGENT, "Find municipalities named Yokohama"];
  const devices = { env: agentEnv(lab.url), devices: true };
  await checks.expect(
    "drill --out /dev/full",
    REFUSED,
    () =>
      runLab(["drill", "--only", "toolError", "--traces", "drill", "--out", "/dev/full", ...agent], devices),
  );
  await checks.expect(
    "run, whose log fills: the program ends, and no turn is blamed",
    /^exit [02]: (?![^]*✗)[^]*Cannot write the log[^]*Kanagawa/,
    async () => {
      await Deno.writeTextFile("run.jsonl", "\n".repeat(2 ** 20 - 7000));
      return await runLab(["run", "--log", "run.jsonl", ...agent], {
        env: { ...env, ...devices.env },
        fileBytes: 2 ** 20,
      });
    },
  );
  const resume = ["eval", "run", "--limit", "12", "--resume", "journal.jsonl"];
  await checks.expect("eval's journal", REFUSED, () => runLab(resume, full(3000)));
  await checks.expect("eval resumes from it", /^exit 0, torn 0, 48 trials, kept true/, async () => {
    const before = (await Deno.readTextFile("journal.jsonl")).replace(/[^\n]*$/, "");
    const { code } = await runLab(resume);
    const { rows, torn } = readLog("journal.jsonl");
    const kept = before !== "" && (await Deno.readTextFile("journal.jsonl")).startsWith(before);
    return `exit ${code}, torn ${torn}, ${rows.length} trials, kept ${kept}`;
  });
  const report = (options?: Options): Promise<Ended> => runLab(["report", TRACE, "--out", "site"], options);
  for (const bytes of [5000, 100]) {
    await checks.expect(`report, with room for ${bytes} bytes`, REFUSED, () => report(full(bytes)));
    await checks.expect("report again, with room", /^exit 0/, () => report());
  }
  for (
    const args of [
      ["record", TRACE],
      ["why", TRACE, "--json"],
      ["trace", "ls", TRACE],
      ["trace", "export", TRACE],
      ["diff", TRACKER, TRACKER],
      [
        "eval",
        "replay",
        TRACE,
      ],
    ]
  ) {
    await checks.expect(`${args[0]} > /dev/full`, REFUSED, () => runLab(args, { stdout: "/dev/full" }));
  }
  return checks.summary("a full disk is reported, stops no server and destroys nothing");
}

async function call({ port }: Server, calls: number): Promise<void> {
  await inTime(load(await prepare(port), 1, { calls }));
}

function free(server: Server): Promise<void> {
  return setLimit(server, "unlimited:");
}

async function setLimit({ pid }: Server, limit: string): Promise<void> {
  const { success } = await new Deno.Command("prlimit", { args: [`--pid=${pid}`, `--fsize=${limit}`] })
    .output();
  if (!success) throw new Error("prlimit could not change the limit.");
}

/** The limit also hits Deno's own caches, so those of the machine are kept out of its way. */
async function ownCache(scratch: string): Promise<Record<string, string>> {
  const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"], cwd: scratch }).output();
  const env = { DENO_DIR: `${scratch}/deno` };
  await Deno.mkdir(env.DENO_DIR);
  await Deno.symlink(JSON.parse(new TextDecoder().decode(info.stdout)).npmCache, `${env.DENO_DIR}/npm`);
  await runLab(["--version"], { env });
  return env;
}
