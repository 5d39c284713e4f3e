// @ts-self-types="./index.d.ts"
// What `import { startLab } from "mcp-toolcall-lab"` gives. cli/serve/for-test-runner.ts is the other end.
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { labScope, toJson } from "./scope.js";

const COMMAND = fileURLToPath(new URL("../bin/toolcall-lab.js", import.meta.url));

/** @type {typeof import("./index.d.ts").startLab} */
export async function startLab(options = {}) {
  if (typeof options !== "object" || Array.isArray(options)) {
    throw new Error(`Give an object, as in startLab({files: ${toJson([options].flat())}}).`);
  }
  const { files, token } = options;
  const paths = Array.isArray(files)
    ? files.map((file) => file instanceof URL ? fileURLToPath(file) : file)
    : files;
  const line = `${toJson({ ...options, files: paths })}\n`;
  const child = spawn(process.execPath, [COMMAND, "serve", "--for-test-runner"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  // A lab that dies early is told of below.
  child.stdin.on("error", () => {}).write(line);

  async function close() {
    child.ref();
    child.stdin.end();
    await exited;
  }

  const { value: ready = "{}" } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { url, error = "The lab ended before it was ready. Its stderr says why." } = JSON.parse(ready);
  if (!url) {
    await close();
    throw new Error(error);
  }
  // A lab that was never closed must not keep the tests from ending.
  const pipes = /** @type {import("node:net").Socket[]} */ ([child.stdin, child.stdout]);
  for (const handle of [child, ...pipes]) handle.unref();

  /** @param {Request} request */
  function admin(request) {
    if (token) request.headers.set("x-lab-token", token);
    return fetch(request);
  }
  /** @param {string} [name] */
  const scope = (name) => labScope(admin, url, name);
  return { ...scope(), scope, close, [Symbol.asyncDispose]: close };
}
