// The lab between real clients: deno task test:clients [CLIENT [CASE…]]
import { reasonOf } from "../../base/errors.ts";
import { AGENTS } from "./agents/agents.ts";
import { run as runAgent } from "./agents/run.ts";

const CLIENTS = {
  openwebui: () => import("./open-webui/run.ts"),
  librechat: () => import("./librechat/run.ts"),
  ...Object.fromEntries(
    Object.keys(AGENTS).map((agent) => [agent, () => ({ run: (cases) => runAgent(agent, cases) })]),
  ),
};

const [chosen, ...cases] = Deno.args;
const names = Object.keys(CLIENTS).filter((name) =>
  [undefined, name].includes(chosen?.replace("open-webui", "openwebui"))
);
if (names.length === 0) {
  console.error(
    `There is no client ${JSON.stringify(chosen)}. Give one of ${Object.keys(CLIENTS).join(", ")}.`,
  );
  Deno.exit(2);
}

let passed = true;
for (const name of names) {
  const { run } = await CLIENTS[name]();
  const result = await run(cases).catch((error) => console.error(`✗ ${name}: ${reasonOf(error)}`));
  passed &&= result === true;
}
Deno.exit(passed ? 0 : 1);
