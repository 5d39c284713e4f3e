// The case `replay`: record an agent against a lab that plays its model and against real servers, and replay it with
// all of those gone, from another folder.
import { diagnose, startLab } from "../../../mod.ts";
import { labCommand, tempDir } from "../../support/process.ts";
import { summary } from "../summary.ts";
import { AGENTS } from "./agents.ts";
import { httpsBefore } from "./https.ts";
import { DENO_ENV, OUT, runAgent } from "./launch.ts";

/** The word rules would not find this, so it can come only from the recording. */
const ANSWER = "Kept from the recording: 14109 and 12207.";
const SCRIPT = [
  {
    user: "Compare",
    calls: ["Yokohama", "Matsudo"].map((query) => ({ tool: "find_municipalities", arguments: { query } })),
  },
  { user: "Compare", afterTool: "find_municipalities", text: ANSWER },
];

/** Gives what went wrong. */
export async function* replayProblems(agent, { name, via }) {
  using kept = tempDir();
  const file = `${OUT}/${agent}-${name}.yaml`;
  const started = `${kept.path}/started`;
  const prompt = "Compare Yokohama and Matsudo";
  let job;
  {
    await using lab = await startLab({ tools: ["real-estate"], mock: { model: SCRIPT } });
    using https = via === "https" ? await httpsBefore(Number(new URL(lab.url).port), kept.path) : undefined;
    const url = https?.url ?? lab.url;
    const real = ["-c", 'touch "$0" && exec "$@"', started, ...labCommand("serve", "--stdio")];
    const server = via === "stdio" ? { command: "sh", args: real, env: DENO_ENV } : { url: `${url}/mcp` };
    job = { labUrl: lab.url, url, server, prompt, settings: {} };
    const env = https && { SSL_CERT_FILE: https.root };
    const { code, stdout } = await attempt(
      "record",
      ["record", "--both-wires", "--force", "--out", file],
      job,
      env,
    );
    if (code !== 0 || !stdout.includes(ANSWER)) {
      return yield `record exited with ${code}, or without the answer.`;
    }
  }
  if (via === "stdio") Deno.removeSync(started);
  const recording = Deno.readTextFileSync(file);
  const replay = (step, changes, text = recording) =>
    attempt(step, ["run", "--mock", kept.write(`${step}.yaml`, text)], { ...job, ...changes });

  for (const api of [undefined, ...via === "https" ? AGENTS[agent].otherApis ?? [] : []]) {
    const step = api ?? "same";
    const { code, stdout, turns } = await replay(step, { settings: api ? { api } : {} });
    if (code !== 0 || !stdout.includes(ANSWER)) {
      yield `${step}: run exited with ${code}, or without the answer.`;
    }
    if (`${turns.map(summary)}` !== "PASS") yield `${step}: the verdicts are ${turns.map(summary)}.`;
  }
  if (via === "stdio") {
    if ([...Deno.readDirSync(kept.path)].some(({ name }) => name === "started")) {
      yield "The real server was started.";
    }
    return;
  }
  const [talk, servers] = recording.split(/^(?=servers:)/m);
  const misses = [
    ["REQUEST_NOT_RECORDED", "Kobe", await replay("prompt", { prompt: "Compare Yokohama and Kobe" })],
    [
      "FOLLOW_UP_NOT_RECORDED",
      "99999",
      await replay("result", {}, talk + servers.replaceAll("12207", "99999")),
    ],
  ];
  for (const [id, difference, { code, stdout, stderr, turns }] of misses) {
    if (code !== 1 || stdout.includes(ANSWER)) yield `${id}: run exited with ${code}, or with the answer.`;
    if (!turns.some((turn) => turn.antipattern_id === id)) {
      yield `${id}: the verdicts are ${turns.map(summary)}.`;
    }
    if (!new RegExp(`✗ This request is not.*${difference}`).test(stderr)) {
      yield `${id}: run did not print the difference.`;
    }
  }

  async function attempt(step, words, job, env) {
    using home = tempDir();
    const log = `${OUT}/${agent}-${name}-${step}.jsonl`;
    const setUp = AGENTS[agent].setUp(job);
    const output = await runAgent(home, { ...setUp, env: { ...setUp.env, ...env } }, [
      ...words,
      ...setUp.flags ?? [],
    ], log);
    return { ...output, turns: await diagnose(log) };
  }
}
