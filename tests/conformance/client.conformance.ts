import assert from "node:assert/strict";
import pLimit from "p-limit";
import { runSuite } from "./suite.ts";
import { play } from "./user.ts";

const SCORED = { "2025-11-25": 18, "2026-07-28": 32 };

/** Here the client has to stop, and for the right reason. */
const REFUSALS = {
  "http-invalid-tool-headers": /forbids clients to call/,
  "auth/scope-retry-limit": /lacks the scope "mcp:admin". The login asked for it/,
  "auth/resource-mismatch": /discovery step. Protected resource .* does not match/,
  "auth/metadata-issuer-mismatch": /discovery step. Issuer mismatch/,
  "auth/iss-supported-missing": /authorization step. Issuer mismatch/,
  "auth/iss-wrong-issuer": /authorization step. Issuer mismatch/,
  "auth/iss-unexpected": /authorization step. Issuer mismatch/,
  "auth/iss-normalized": /authorization step. Issuer mismatch/,
};

// A scenario ends only when its connections have, which a process's exit would see to.
const unpooled = Deno.createHttpClient({ poolMaxIdlePerHost: 0 });
const pooledFetch = fetch;
globalThis.fetch = (input, init) => pooledFetch(input, { ...init, client: unpooled });

for (const [revision, count] of Object.entries(SCORED)) {
  Deno.test(`the client passes ${count} of ${count} scenarios for ${revision}, with no warning`, async () => {
    const errors = new Map();
    const limit = pLimit(4);
    let started;
    await using user = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const { scenario, url, context } = Object.fromEntries(await request.formData());
      // The suite starts every scenario at once, and a server that is silent meanwhile would be taken for an older one.
      await (started ??= fetch(url, { method: "OPTIONS" }).then((response) => response.text()));
      await limit(() => play(scenario, url, JSON.parse(context || "{}"))).catch((error) =>
        errors.set(scenario, error.message)
      );
      return new Response(errors.get(scenario), { status: errors.has(scenario) ? 500 : 200 });
    });
    const { report, scenarios } = await runSuite(
      ["client", "--command", "sh client.sh", "--requirements", revision, "--timeout", "120000"],
      {
        allow: ["--allow-net", "--allow-run"],
        env: { LAB_CLIENT_URL: `http://127.0.0.1:${user.addr.port}` },
      },
    );
    const notScored = report.split("Not scored for")[1] ?? "";
    const scored = scenarios.filter(({ name }) => !notScored.includes(` ${name} (`));
    const failures = new Map(scored.flatMap(({ name, checks }) => {
      const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING")
        .map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);
      if (!checks.some(({ status }) => status === "SUCCESS")) faults.push("no check passed");
      if (!(REFUSALS[name] ?? /^$/).test(errors.get(name) ?? "")) {
        faults.push(`the client said: ${errors.get(name)}`);
      }
      return faults.length > 0 ? [[name, faults]] : [];
    }));
    assert.deepEqual([...failures], []);
    assert.equal(scored.length, count, report);
  });
}
