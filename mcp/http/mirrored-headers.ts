import { Buffer } from "node:buffer";
import { asObject, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { CODE, RpcError, type RpcRequest } from "../jsonrpc.ts";
import type { Served } from "../served.ts";

/** The parameter that `Mcp-Name` mirrors. */
const NAME_PARAMETER = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
const DECIMAL = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;

type Mirror = { header: string; path: string[] };
const mirrorsBySchema = new WeakMap<JsonObject, Mirror[]>();

/** A stateless request repeats parts of its body in headers, and the two have to agree. */
export function checkMirroredHeaders(
  headers: Record<string, string>,
  request: RpcRequest,
  served: Served,
): void {
  const { method, params = {} } = request;
  checkHeader("Mcp-Method", headers["mcp-method"], method);
  const name = params[NAME_PARAMETER.get(method) ?? ""];
  if (typeof name !== "string") return;
  checkHeader("Mcp-Name", decoded("Mcp-Name", headers["mcp-name"]), name);

  const schema = method === "tools/call" ? served.tools.get(name)?.definition.inputSchema : undefined;
  if (!isObject(schema)) return;
  if (!mirrorsBySchema.has(schema)) mirrorsBySchema.set(schema, mirrorsOf(schema, []));
  for (const { header, path } of mirrorsBySchema.get(schema)!) {
    const value = valueAt(params.arguments, path);
    checkHeader(header, decoded(header, headers[header.toLowerCase()]), value);
  }
}

export function checkHeader(header: string, given: string | undefined, value: unknown): void {
  if (agrees(given, value)) return;
  if (given === undefined) throw mismatch(`the ${header} header is missing. Set it to ${quote(value)}`);
  const body = value === undefined ? "no value" : quote(value);
  throw mismatch(`${header} is ${quote(given)}, but the body has ${body}`);
}

function agrees(given: string | undefined, value: unknown): boolean {
  if (typeof value === "string" || typeof value === "boolean") return given === String(value);
  if (typeof value === "number") return DECIMAL.test(given ?? "") && Number(given) === value;
  // No header can carry anything else. The tool's own check says what is wrong with such a value.
  return given === undefined;
}

function decoded(header: string, value: string | undefined): string | undefined {
  if (value === undefined) return undefined;
  if (/[^\t\x20-\x7e]/.test(value)) throw mismatch(`${header} is not plain ASCII. Encode it as =?base64?…?=`);
  if (!value.startsWith("=?base64?") || !value.endsWith("?=")) return value;
  const encoded = value.slice("=?base64?".length, -2);
  if (!BASE64.test(encoded)) throw mismatch(`${header} holds invalid Base64`);
  return Buffer.from(encoded, "base64").toString();
}

function mirrorsOf(schema: JsonObject, path: string[]): Mirror[] {
  return Object.entries(asObject(schema.properties)).flatMap(([key, property]) => {
    const name = asObject(property)["x-mcp-header"];
    if (typeof name === "string") return [{ header: `Mcp-Param-${name}`, path: [...path, key] }];
    return mirrorsOf(asObject(property), [...path, key]);
  });
}

function mismatch(problem: string): RpcError {
  return new RpcError(CODE.headerMismatch, `Header mismatch: ${problem}.`, 400);
}
