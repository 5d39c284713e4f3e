import fs from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { reasonOf, UserError } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";

export interface LaunchOptions {
  /** A path, or a name to look for. Default: the usual names of Chromium and Chrome. */
  program?: string;
  /** The value of PATH. */
  searchPath?: string;
  headed?: boolean;
}

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge"];

/** Where installers put it on the systems that keep it off PATH. */
const INSTALLED = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

export async function launchBrowser(options: LaunchOptions): Promise<Browser> {
  const executablePath = findBrowser(options);
  const { chromium } = await loadPlaywright().catch((error) => {
    throw new UserError(
      `Cannot load playwright-core, which drives the browser: ${causeOf(error)}. ` +
        "Deno fetches it from the npm registry at its first use. Check your connection, or NPM_CONFIG_REGISTRY.",
    );
  });
  try {
    return await chromium.launch({ executablePath, headless: !options.headed });
  } catch (error) {
    const hint = options.headed ? " --headed needs a display." : "";
    throw new UserError(`Cannot start the browser ${quote(executablePath, 200)}: ${causeOf(error)}.${hint}`);
  }
}

/**
 * While it loads, Playwright asks whether a file in /proc exists, to detect WSL. Without -A, Deno throws there, where
 * Node.js answers false for any path that it may not see.
 */
async function loadPlaywright(): Promise<typeof import("playwright-core")> {
  const { existsSync } = fs;
  fs.existsSync = (path): boolean => {
    try {
      return existsSync(path);
    } catch {
      return false;
    }
  };
  try {
    return await import("playwright-core");
  } finally {
    fs.existsSync = existsSync;
  }
}

/** Playwright's message, without the name of its method and the log of its tries. */
export function causeOf(error: unknown): string {
  return reasonOf(error).split("\n")[0]!.replace(/^\w+\.\w+: /, "").replace(/\.$/, "");
}

function findBrowser({ program, searchPath = "" }: LaunchOptions): string {
  const folders = searchPath.split(delimiter).filter(Boolean);
  const onPath = (name: string): string[] =>
    folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.exe`)]);
  if (program === undefined) {
    const found = [...NAMES.flatMap(onPath), ...INSTALLED].find(isFile);
    if (found) return found;
    throw new UserError(
      "There is no Chromium or Chrome on PATH. Install one, or give its path with --browser.",
    );
  }
  const found = (/[\\/]/.test(program) ? [program] : onPath(program)).find(isFile);
  if (found) return found;
  throw new UserError(`Cannot find the browser ${quote(program, 200)}, which --browser names.`);
}

function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}
