// The case `drill`: an agent under each quirk and fault, with URLs in its settings that only the drill's proxy answers.
import { labCommand, tempDir } from "../../support/process.ts";
import { drillClient, ONE_CALL } from "../drill/run.ts";
import { AGENTS } from "./agents.ts";
import { prepareHome } from "./launch.ts";

const URL = "https://lab.test";
/** A time limit for a call, so that three of the faults do not wait out a minute. The AI SDK stays without one. */
const SETTINGS = { codex: { tool_timeout_sec: 10 } };

export async function drillAgent(agent) {
  using home = tempDir();
  const settings = SETTINGS[agent] ?? { timeout: 10 };
  const setUp = AGENTS[agent].setUp({ url: URL, server: { url: `${URL}/mcp` }, prompt: ONE_CALL, settings });
  const { options } = await prepareHome(home, setUp);
  async function launch(words) {
    const [program, ...args] = labCommand(...words);
    const { code, stdout, stderr } = await new Deno.Command(program, { args, ...options }).output();
    return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  }
  return await drillClient(agent, [{ command: setUp.command }], [], {
    launch,
  });
}
