import assert from "node:assert/strict";
import { clientNamed } from "../../clients/clients.ts";
import { reportOn } from "./report.ts";

Deno.test("a fault that a client's newer releases get past is a warning that names the release", async () => {
  const tools = [{
    name: "a".repeat(64),
    description: "Does a.",
    inputSchema: { type: "object", properties: {} },
  }];
  async function finding(name: string) {
    const patient = { tools, findings: [], revisions: [], pages: 1 };
    return (await reportOn(patient, { client: clientNamed(name, "doctor"), serverName: "lab" })).findings[0]!;
  }
  const [mended, other] = [await finding("openwebui"), await finding("librechat")];
  assert.deepEqual([mended.id, mended.severity, other.severity], ["name_too_long", "warning", "error"]);
  assert.match(mended.message, /Open WebUI before 0\.12\.0/);
});
