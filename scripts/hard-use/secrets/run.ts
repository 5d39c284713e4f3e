import type { Section } from "../../bench/report.ts";
import { throughAgents } from "./agents.ts";
import { throughCommands } from "./commands.ts";
import { CODE, IN_FILE, Outputs, rawHar, rawLog, startUpstream } from "./planted.ts";
import { throughServers } from "./servers.ts";

/** `quick` leaves out the commands, each of which takes a process. */
export async function secrets(scratch: string, quick = false): Promise<Section> {
  const [outputs, control] = [new Outputs(), new Outputs()];
  const out = `${scratch}/out`;
  await Deno.mkdir(out);
  await using upstream = await startUpstream(control, outputs);
  await throughServers(upstream.url, out, outputs);
  if (!quick) {
    await throughCommands(upstream.url, scratch, out, outputs);
    await throughAgents(upstream.url, scratch, out, outputs);
  }
  outputs.addFolder(out);
  const arrived = new Set(control.leaks().map((leak) => leak.split(" ")[0]));
  const inputs = new Outputs();
  inputs.add("inputs", rawHar("hermes-text") + rawLog());
  const leaks = outputs.leaks();
  const characters = outputs.texts.reduce((sum, [, text]) => sum + text.length, 0);
  const places = [
    "mock.yaml",
    "trace.jsonl",
    ...quick ? [] : ["spans", "trace export", "both.yaml", "drill/", "diff "],
  ];
  const lacking = places.filter((place) =>
    !outputs.texts.some(([at, text]) => at.includes(place) && text.includes(CODE))
  );
  return {
    table: [{ "outputs searched": outputs.texts.length, characters, "leaks": leaks.length }],
    targets: [
      ["no output holds a planted secret", leaks.length === 0],
      ...leaks.map((leak): [string, boolean] => [leak, false]),
      [
        "the same search finds them in the inputs, and in what the upstream got",
        inputs.leaks().length === 7 &&
        ["bearer", "apiKey", "cookie", "urlKey", "argument", "variable"].every((name) => arrived.has(name)),
      ],
      [
        `the tool's file, with its code unharmed, is in what was searched. ${lacking.join(", ")}`,
        lacking.length === 0,
      ],
      [
        "each secret of that file reached the model",
        Object.values(IN_FILE).every((secret) => control.texts.some(([, text]) => text.includes(secret))),
      ],
      ["the lab's token does not reach the tap's upstream as a credential", !arrived.has("labToken")],
    ],
  };
}
