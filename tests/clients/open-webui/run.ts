import { CASES } from "./cases.ts";
import { drillOpenWebUi } from "./drill.ts";
import { install } from "./install.ts";
import { OUT, runInPage } from "./page.ts";

/** True if the real Open WebUI behaves as it was measured to, under `drill` and in its page. */
export async function run(only = []) {
  const program = await install();
  await Deno.mkdir(OUT, { recursive: true });
  const drilled = only.filter((name) => !CASES.some((known) => known.name === name));
  let passed = (only.length > 0 && drilled.length === 0) ||
    await drillOpenWebUi(program, drilled, `${OUT}/server.log`);
  const inPage = CASES.filter(({ name }) => only.length === 0 || only.includes(name));
  for (const [promptBased, cases] of Map.groupBy(inPage, (known) => known.promptBased)) {
    passed = await runInPage(program, promptBased, cases) && passed;
  }
  return passed;
}
