// Sends spans to Arize Phoenix, and reads them back. It needs Linux, Python 3 and PyPI; the first install takes minutes.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { ROOT, tempDir } from "../support/process.ts";
import { output } from "./support.ts";

const VERSION = "20.26.1";
/** Phoenix does not start with the next one. */
const SDK = "opentelemetry-sdk==1.45.0";
const VENV = Deno.env.get("PHOENIX_VENV") ?? `${homedir()}/.cache/toolcall-lab/phoenix-${VERSION}`;

Deno.test(
  { name: "Phoenix takes the spans of trace export, tap and run", ignore: Deno.build.os !== "linux" },
  async () => {
    if (!existsSync(`${VENV}/bin/phoenix`)) {
      await output(["python3", "-m", "venv", VENV]);
      await output([`${VENV}/bin/pip`, "install", "--quiet", `arize-phoenix==${VERSION}`, SDK]);
    }
    using home = tempDir();
    const { denoDir } = JSON.parse(await output([Deno.execPath(), "info", "--json"]));
    const printed = await output([
      ...["unshare", Deno.uid() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
      ...["env", "-i", `HOME=${home.path}`, `DENO_DIR=${denoDir}`, "PATH=/usr/bin:/bin"],
      ...[Deno.execPath(), "run", "-A", "tests/install/phoenix-inside.ts", `${VENV}/bin/phoenix`],
    ], { cwd: ROOT });
    console.log(printed);
    assert.match(printed, /^run: /m);
  },
);
