import { existsSync } from "node:fs";
import { ROOT } from "../../support/process.ts";

export const VERSION = "0.12.4";
const UV = "uv==0.13.15";
const CACHE = `${ROOT}.cache/open-webui`;

/** Installs Open WebUI once, and gives the path of its program. */
export async function install() {
  const env = `${CACHE}/${VERSION}`;
  const done = `${env}/installed`;
  if (!existsSync(done)) {
    console.error(`Installing Open WebUI ${VERSION} into ${env}`);
    await must("python3", "-m", "venv", `${CACHE}/uv`);
    await must(`${CACHE}/uv/bin/pip`, "install", "--quiet", UV);
    const uv = `${CACHE}/uv/bin/uv`;
    await must(uv, "venv", "--quiet", "--clear", "--python", ">=3.11,<3.13", env);
    // PyPI's torch for Linux brings gigabytes of CUDA. Only local embedding and speech models import it.
    await Deno.writeTextFile(`${env}/excluded.txt`, "torch\n");
    const options = ["--quiet", "--python", env, "--excludes", `${env}/excluded.txt`];
    await must(uv, "pip", "install", ...options, `open-webui==${VERSION}`);
    await Deno.writeTextFile(done, "");
  }
  return `${env}/bin/open-webui`;
}

async function must(program, ...args) {
  const { code } = await new Deno.Command(program, { args }).spawn().status;
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}.`);
}
