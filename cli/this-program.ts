// How this process was started: from a checkout, the bundle, an installed command or a compiled binary.
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type CommandWord, permissionFlags } from "./permissions.ts";

const COMMAND = "toolcall-lab";
/** A launcher script is shorter than this. A binary is not worth reading. */
const MAX_SHIM_BYTES = 4096;

/** The words that start this program again. Whole paths, since a desktop program does not have the PATH of a shell. */
export function thisProgram(command?: CommandWord): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  // The bundle takes nothing from a deno.json or package.json that happens to lie near it.
  const bundle = isSource() ? [] : ["--no-config", "--unstable-no-legacy-abort"];
  return [Deno.execPath(), "run", ...permissionFlags(command), ...bundle, mainPath()];
}

/** How to run a command the way that this process was run, for hints. */
export function commandName(): string {
  const fromLauncher = Deno.env.get("TOOLCALL_LAB_RUN_AS");
  if (fromLauncher) return fromLauncher;
  const inCheckout = isSource() && dirname(mainPath()) === Deno.cwd();
  const inTask = inCheckout && Deno.env.has("INIT_CWD");
  if (!inTask && isInstalled()) return COMMAND;
  if (inCheckout) return Deno.env.get("npm_command") === "exec" ? "npx deno task lab" : "deno task lab";
  return thisProgram().map((word) => /^[\w./\\:@+-]+$/.test(word) ? word : `"${word}"`).join(" ");
}

function isSource(): boolean {
  return Deno.mainModule.endsWith(".ts") && !Deno.build.standalone;
}

function mainPath(): string {
  return Deno.mainModule.startsWith("file:") ? fileURLToPath(Deno.mainModule) : Deno.mainModule;
}

/** Whether the command on PATH is this program, or the script that `deno install` wrote for it. */
function isInstalled(): boolean {
  const self = Deno.build.standalone ? Deno.execPath() : mainPath();
  const endings = Deno.build.os === "windows" ? [".exe", ".cmd"] : [""];
  for (const folder of Deno.env.get("PATH")?.split(delimiter) ?? []) {
    for (const path of endings.map((ending) => join(folder, COMMAND + ending))) {
      try {
        if (Deno.realPathSync(path) === Deno.realPathSync(self)) return true;
        return Deno.statSync(path).size < MAX_SHIM_BYTES &&
          Deno.readTextFileSync(path).includes(Deno.mainModule);
      } catch {
        // It is not in this folder.
      }
    }
  }
  return false;
}
