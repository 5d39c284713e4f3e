import { fileURLToPath } from "node:url";
import { tempDir } from "../../support/process.ts";
import { drillClient, ONE_CALL, RARE_QUIRKS } from "../drill/run.ts";
import { NO_DISCOVER } from "./cases.ts";
import { ACCOUNT, startOpenWebUi } from "./server.ts";

const SEND = fileURLToPath(new URL("send.ts", import.meta.url));
const DRILLS = [
  {},
  ...RARE_QUIRKS,
  { prefix: "session-", faults: [NO_DISCOVER], only: ["expiredSession", "droppedStream"] },
  { prefix: "prompt-", promptBased: true, only: ["toolError", "httpStatus", "structuredOnly"] },
];

export async function drillOpenWebUi(program, chosen, log) {
  // Each run points it at its own mocks, so nothing needs to be at this address.
  await using server = await startOpenWebUi(program, {
    tapUrl: "http://127.0.0.1:9",
    configFlags: [],
    login: true,
    log,
  });
  const { token } = await fetch(`${server.url}/api/v1/auths/signin`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(ACCOUNT),
  }).then((reply) => reply.json());
  using dir = tempDir();
  const drills = DRILLS.map(({ prompt = ONE_CALL, promptBased, ...drill }, at) => ({
    ...drill,
    // The drill's proxy would refuse to reach the service.
    command: [
      ...["env", "no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1", Deno.execPath(), "run", "-A", SEND],
      dir.write(`job-${at}.json`, { url: server.url, token, prompt, promptBased }),
    ],
  }));
  // The service has one set of settings.
  return await drillClient("open-webui", drills, chosen, { flags: ["--concurrency", "1"] });
}
