// The lab between real clients: deno task test:clients [CLIENT [CASE…]]
import { reasonOf } from "../../base/errors.ts";

const CLIENTS = {
  openwebui: () => import("./open-webui/run.ts"),
  librechat: () => import("./librechat/run.ts"),
};

const [chosen, ...cases] = Deno.args;
const names = Object.keys(CLIENTS).filter((name) => chosen === undefined || name === chosen.replace("-", ""));
if (names.length === 0) {
  console.error(`There is no client ${JSON.stringify(chosen)}. Give ${Object.keys(CLIENTS).join(" or ")}.`);
  Deno.exit(2);
}

let passed = true;
for (const name of names) {
  const { run } = await CLIENTS[name]();
  const result = await run(cases).catch((error) => console.error(`✗ ${name}: ${reasonOf(error)}`));
  passed &&= result === true;
}
Deno.exit(passed ? 0 : 1);
