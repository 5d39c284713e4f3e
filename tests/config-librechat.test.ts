// The printed file, against the schema that LibreChat checks it with when it starts.
import assert from "node:assert/strict";
import { configSchema } from "librechat-data-provider";
import { parse } from "yaml";
import { libreChat } from "../clients/librechat.ts";
import { runCli } from "./support/process.ts";

function check(text) {
  const { error, data } = configSchema.strict().safeParse(parse(text));
  assert.equal(error, undefined, text);
  return data;
}

async function allowedFor(root) {
  const wiring = { mcp: new URL(`${root}/mcp`), model: new URL(`${root}/v1`), modelName: "m", token: "t" };
  return check((await libreChat.config.write(wiring)).text).mcpSettings.allowedAddresses;
}

Deno.test("LibreChat accepts the file for each kind of URL, with only what may be private listed", async () => {
  const cases = {
    "http://203.0.113.7:8000": [],
    "https://203.0.113.7": [],
    "http://[2001:db8::7]:8000": [],
    "http://[::ffff:203.0.113.7]": [],
    "http://127.0.0.1:8000": ["127.0.0.1:8000"],
    "http://192.168.1.5": ["192.168.1.5:80"],
    "http://[::1]:8000": ["[::1]:8000"],
    "https://[FD00::5]": ["[fd00::5]:443"],
    "http://my_lab:65535": ["my_lab:65535"],
    "http://host.docker.internal:443": ["host.docker.internal:443"],
    "https://Lab.Example.org:443/scope/a": ["lab.example.org:443"],
  };
  for (const [url, allowed] of Object.entries(cases)) assert.deepEqual(await allowedFor(url), allowed, url);
});

Deno.test("at the edges of the private ranges, an address is listed exactly where LibreChat lets it be", async () => {
  const edges = {
    0: [1],
    1: [0],
    9: [255],
    10: [0, 255],
    11: [0],
    100: [63, 64, 127, 128],
    126: [255],
    127: [255],
    128: [0],
    169: [253, 254, 255],
    172: [15, 16, 31, 32],
    192: [0, 167, 168, 169],
    198: [17, 18, 19, 20],
    223: [255],
    224: [0],
    255: [255],
  };
  const v4 = Object.entries(edges).flatMap(([a, list]) =>
    list.flatMap((b) => [`${a}.${b}.0.1`, `${a}.${b}.1.1`])
  );
  const v6 = ["", "fbff", "fc00", "fdff", "fe7f", "fe80", "febf", "fec0", "ff02"].map((start) =>
    `[${start}::2]`
  );
  for (const entry of [...v4, ...v6, "[::]"].map((host) => `${host}:8000`)) {
    const { success } = configSchema.safeParse({ version: "1", mcpSettings: { allowedAddresses: [entry] } });
    assert.deepEqual(await allowedFor(`http://${entry}`), success ? [entry] : []);
  }
});

Deno.test("the command prints a file that LibreChat accepts for a public address", async () => {
  const { stdout } = await runCli(["config", "librechat", "--url", "http://203.0.113.7:8000"]);
  assert.equal(check(stdout).mcpServers.lab.url, "http://203.0.113.7:8000/mcp");
});
