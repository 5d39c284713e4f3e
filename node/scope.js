// @ts-self-types="./scope.d.ts"
// JavaScript, because Node.js runs no TypeScript from node_modules. The Deno library uses this file too.
import { AssertionError } from "node:assert";

/** @type {typeof import("./scope.d.ts").labScope} */
export function labScope(admin, labUrl, name) {
  const scope = encodeURIComponent(name ?? "");
  if (name !== undefined && (scope.length > 200 || /^\.{0,2}$/.test(scope))) {
    throw new Error(
      "A scope needs a name other than . and .., of at most 200 characters once it is URL-encoded.",
    );
  }
  const url = scope ? `${labUrl}/scope/${scope}` : labUrl;

  /** @param {string} method @param {string} path @param {unknown} [body] */
  async function ask(method, path, body) {
    const response = await admin(new Request(`${url}/_lab/${path}`, { method, body: toJson(body) }), scope);
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error);
    return reply;
  }

  /** @param {string} path @param {object} parameters */
  function get(path, parameters) {
    if (typeof parameters !== "object") {
      throw new Error(`Give an object, as in {tool: ${toJson(parameters)}}.`);
    }
    const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
    const query = given.map(([key, value]) => [key, typeof value === "string" ? value : toJson(value)]);
    return ask("GET", `${path}?${new URLSearchParams(query)}`);
  }

  /** @param {import("./scope.d.ts").WhyOptions} [options] @param {string} [expect] */
  const why = ({ expectTool, ...rest } = {}, expect) =>
    get("why", { ...rest, expect_tool: expectTool, expect });

  /** @type {import("./scope.d.ts").LabScope["assertWhy"]} */
  async function assertWhy(expected = "PASS", options) {
    const { met, report } = await why(options, expected);
    if (!met) throw new AssertionError({ message: report, stackStartFn: assertWhy });
  }

  return {
    url,
    mcpUrl: `${url}/mcp`,
    modelUrl: `${url}/v1`,
    calls: async (filter = {}) => (await get("calls", filter)).calls,
    why: async (options) => (await why(options)).turns,
    assertWhy,
    addRules: async (...rules) => void await ask("POST", "rules", rules),
    addFaults: async (...faults) => void await ask("POST", "faults", faults),
    addReplies: async (...replies) => void await ask("POST", "model", replies),
    state: async () => (await ask("GET", "state")).state,
    setState: async (state) => void await ask("PUT", "state", { state }),
    reset: async () => void await ask("POST", "reset"),
  };
}

/** A RegExp would become `{}`, and so silently mean something else. @param {unknown} value */
export function toJson(value) {
  return JSON.stringify(value, (_, item) => {
    if (item instanceof RegExp) throw new Error(`Write ${item} as {$regex: ${JSON.stringify(item.source)}}.`);
    return item;
  });
}
