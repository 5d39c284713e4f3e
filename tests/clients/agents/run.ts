import { fileURLToPath } from "node:url";
import { DRILLED_AGENTS } from "../drill/tables.ts";
import { AGENTS } from "./agents.ts";
import { casesOf } from "./cases.ts";
import { install } from "./install.ts";

/** True if `run` tells the truth of this agent in every case. The cases get a network that has only loopback. */
export async function run(agent, only = []) {
  const names = [...casesOf(agent).map(({ name }) => name), ...agent in DRILLED_AGENTS ? ["drill"] : []];
  const unknown = only.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no case ${unknown}. Give one of ${names.join(", ")}.`);
  await install(AGENTS[agent]);
  const inside = [Deno.execPath(), "run", "-A", fileURLToPath(new URL("isolated.ts", import.meta.url))];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const { denoDir } = JSON.parse(new TextDecoder().decode(stdout));
  const { success } = await new Deno.Command("unshare", {
    args: [
      ...Deno.uid() === 0 ? ["-n"] : ["-rn"],
      ...["sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
      ...[...inside, agent, ...only.length > 0 ? only : names],
    ],
    env: { DENO_DIR: denoDir },
  }).spawn().status;
  return success;
}
