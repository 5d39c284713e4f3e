import assert from "node:assert/strict";
import { createHandler } from "../mod.ts";
import { runCli, spawnLab, tempDir } from "./support/process.ts";

/** A lab behind the certificate that `openssl req -x509` makes by default, which is its own authority. */
async function selfSignedLab(names) {
  const dir = tempDir();
  const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem " +
    `-subj /CN=test -addext subjectAltName=${names}`;
  assert((await new Deno.Command("openssl", { args: args.split(" "), cwd: dir.path }).output()).success);
  const [cert, key] = ["cert", "key"].map((name) => Deno.readTextFileSync(`${dir.path}/${name}.pem`));
  const lab = await createHandler();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} },
    (request) => lab(request),
  );
  return {
    url: `https://127.0.0.1:${server.addr.port}`,
    env: { NODE_EXTRA_CA_CERTS: `${dir.path}/cert.pem` },
    async [Symbol.asyncDispose]() {
      await lab[Symbol.asyncDispose]();
      await server.shutdown();
      dir[Symbol.dispose]();
    },
  };
}

Deno.test("one variable trusts a self-signed certificate on both wires and in the tap", async () => {
  await using lab = await selfSignedLab("IP:127.0.0.1");
  const { url, env } = lab;
  const chat = await runCli([
    "chat",
    "Find municipalities named Yokohama",
    "--mcp",
    `${url}/mcp`,
    "--model",
    url,
  ], { env });
  assert.match(chat.stdout, /14109/, chat.stderr);
  await using tap = await spawnLab(["--model", `${url}/v1`], { command: "tap", env });
  assert.match(await (await fetch(`${tap.url}/v1/models`)).text(), /lab-model/);
});

Deno.test("a certificate that is not trusted, or is for another host, is refused with the cause", async () => {
  await using lab = await selfSignedLab("DNS:other.test");
  const list = async (env) => (await runCli(["list", `${lab.url}/mcp`], { env })).stderr;
  assert.match(await list({ NODE_EXTRA_CA_CERTS: "" }), /self-signed.*NODE_EXTRA_CA_CERTS/);
  assert.match(await list(lab.env), /not for this host name/);
  await using tap = await spawnLab(["--model", `${lab.url}/v1`], {
    command: "tap",
    env: { NODE_EXTRA_CA_CERTS: "" },
  });
  assert.match(await (await fetch(`${tap.url}/v1/models`)).text(), /self-signed.*NODE_EXTRA_CA_CERTS/);
});
