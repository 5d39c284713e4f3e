import { readCapped } from "../../../base/body.ts";
import { reasonOf, UserError } from "../../../base/errors.ts";
import {
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  spelled,
  tryParse,
} from "../../../base/json.ts";
import { clip, quote } from "../../../base/text.ts";
import { dataResult, errorResult, textResult, type ToolResult } from "../../../mcp/catalog.ts";
import type { Operation } from "./operations.ts";
import { type Parameter, PATH_VARIABLE } from "./parameters.ts";

const TIMEOUT_SECONDS = 5;
const MAX_BYTES = 1_000_000;
/** The URL parser has already turned every other spelling of these addresses into this one. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError("Bad value for --base-url: expected a URL such as http://127.0.0.1:3000/api.");
  }
  if (!LOOPBACK.test(url.hostname)) {
    throw new UserError(
      `--base-url has the host ${quote(url.hostname)}. It must be loopback: localhost, 127.0.0.1 or [::1].`,
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new UserError("--base-url takes no user, password, query or fragment.");
  }
  return url;
}

/** Answers a call with a real GET. Every failure is an error result that names its cause. */
export async function get(
  base: URL,
  operation: Operation,
  args: JsonObject,
  cancelled: AbortSignal,
): Promise<ToolResult> {
  const url = urlOf(base, operation, args);
  const failed = (why: string): ToolResult => errorResult(`GET ${url.pathname} ${why}`);
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const response = await fetch(url, {
      redirect: "manual",
      headers: { accept: "application/json, */*;q=0.5" },
      signal: AbortSignal.any([timeout, cancelled]),
    });
    const { status } = response;
    const redirects = status >= 300 && status < 400;
    const body = redirects ? undefined : await readCapped(response, MAX_BYTES);
    if (!response.bodyUsed) await response.body?.cancel();
    if (redirects) return failed(`answered ${status}, and redirects are not followed.`);
    if (body === undefined) return failed("answered with more than the limit of 1 MB.");
    if (!response.ok) return failed(`answered ${status}: ${clip(body, 2000)}`);
    const data = nestsDeeperThan(body, DEFAULT_MAX_DEPTH) ? undefined : tryParse(body);
    // The text stays as it came, since parsing rounds a long id.
    return { ...(isObject(data) || Array.isArray(data)) && dataResult(data), ...textResult(body) };
  } catch (error) {
    if (timeout.aborted) return failed(`took longer than the limit of ${TIMEOUT_SECONDS} s.`);
    return failed(`failed: ${reasonOf(error)}. Check that the API is running at ${base.origin}.`);
  }
}

function urlOf(base: URL, { path, parameters }: Operation, args: JsonObject): URL {
  const given = parameters.filter(({ argument }) => Object.hasOwn(args, argument) && args[argument] !== null);
  const root = base.pathname.replace(/\/+$/, "");
  const filled = path.replace(PATH_VARIABLE, (_, name) => {
    const parameter = given.find((parameter) => parameter.in === "path" && parameter.name === name);
    return pathValue(name, parameter ? args[parameter.argument] : "");
  });
  const url = new URL(base);
  url.pathname = root + filled;
  url.search = given.filter((parameter) => parameter.in === "query")
    .flatMap((parameter) => queryPairs(parameter, args[parameter.argument])).join("&");
  if (!url.pathname.startsWith(`${root}/`)) throw new Error(`The path ${quote(filled)} leaves the base URL.`);
  return url;
}

/** Encoding does not protect a dot segment, and some servers decode a slash before they route. */
function pathValue(name: string, value: unknown): string {
  const text = [value].flat().join(",");
  if (text === "" || text.split(/[/\\]/).some((part) => part === "." || part === "..")) {
    throw new Error(`The argument ${quote(name)} is ${quote(value)}, which would name another path.`);
  }
  return encodeAll(value).join(",");
}

function queryPairs({ name, separator }: Parameter, value: unknown): string[] {
  const items = encodeAll(value);
  const values = separator === undefined || items.length === 0 ? items : [items.join(separator)];
  return values.map((item) => `${encodeAll(name)[0]}=${item}`);
}

function encodeAll(value: unknown): string[] {
  return [value].flat().map((item) => encodeURIComponent(spelled(item).toWellFormed()));
}
