import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";

/** An install that someone else made is only read. */
const GIVEN = Deno.env.get("LAB_TEST_AGENTS");
const CACHE = Deno.env.get("XDG_CACHE_HOME") || `${homedir()}/.cache`;
export const INSTALL = resolve(GIVEN || `${CACHE}/toolcall-lab/agents`);

/** Puts an agent's pinned packages in its folder: `js` is npm's, and any other is a Python environment. */
export async function install({ folder, packages }) {
  const path = `${INSTALL}/${folder}`;
  const pins = Object.entries(packages);
  if (pins.every(([name, version]) => isInstalled(folder, name, version))) return;
  const wanted = pins.map((pin) => pin.join(folder === "js" ? "@" : "=="));
  if (GIVEN) throw new Error(`LAB_TEST_AGENTS is set, and ${path} lacks one of ${wanted.join(", ")}.`);
  console.error(`Installing ${wanted.join(", ")} into ${path}`);
  await Deno.mkdir(path, { recursive: true });
  if (folder === "js") {
    return await must("npm", "install", "--silent", "--save-exact", "--prefix", path, ...wanted);
  }
  await must("python3", "-m", "venv", path);
  await must(`${path}/bin/python`, "-m", "pip", "install", "--quiet", ...wanted);
}

function isInstalled(folder, name, version) {
  if (folder === "js") {
    const manifest = `${INSTALL}/js/node_modules/${name}/package.json`;
    return existsSync(manifest) && JSON.parse(Deno.readTextFileSync(manifest)).version === version;
  }
  const lib = `${INSTALL}/${folder}/lib`;
  const record = `${name.replace(/\[.*/, "").replaceAll("-", "_")}-${version}.dist-info`;
  return existsSync(lib) &&
    [...Deno.readDirSync(lib)].some((python) => existsSync(`${lib}/${python.name}/site-packages/${record}`));
}

export async function must(program, ...args) {
  const { code, stderr } = await new Deno.Command(program, { args }).output();
  if (code === 0) return;
  throw new Error(`${program} ${args.join(" ")} exited with ${code}: ${new TextDecoder().decode(stderr)}`);
}
