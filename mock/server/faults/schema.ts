import * as z from "zod";
import { didYouMean, quote } from "../../../base/text.ts";
import { METHODS } from "../../../mcp/methods/table.ts";
import {
  FAULT_KINDS,
  type FaultKind,
  type FaultName,
  OAUTH_FAULT_KINDS,
  type OAuthFaultKind,
  type OAuthFaultName,
} from "./kinds.ts";

const KINDS: Record<FaultName | OAuthFaultName, OAuthFaultKind & Pick<FaultKind, "toolsOnly">> = {
  ...FAULT_KINDS,
  ...OAUTH_FAULT_KINDS,
};
const NAMES = Object.keys(KINDS) as (keyof typeof KINDS)[];
const OPTIONS = new Set(Object.values(KINDS).flatMap((kind) => kind.options));
const RETRY_AFTER = "expected whole seconds, or an HTTP date";
const NTH = z.int().min(1);

function oneOf<Name extends string>(names: Name[]): z.ZodEnum<{ [Key in Name]: Key }> {
  return z.enum(names, {
    error: ({ input }) =>
      `expected one of ${names.join(", ")}.${typeof input === "string" ? didYouMean(input, names) : ""}`,
  });
}

const FIELDS = z.strictObject({
  fault: oneOf(NAMES).describe(NAMES.map((name) => `${name}: ${KINDS[name].description}.`).join("\n")),
  tool: z.string().min(1).optional().describe("The tool whose calls meet it. Default: every tool"),
  method: oneOf([...METHODS.keys()]).optional().describe("The method that meets it. Default: tools/call"),
  call: z.union([NTH, z.array(NTH).min(1)], { error: "expected a number from 1, or a list of them" })
    .optional().describe("Which of those requests meet it, counted from 1. Default: every one"),
  rate: z.number().min(0).max(1).optional().describe("The share of those requests that meet it, from 0 to 1"),
  seed: z.union([z.number(), z.string()]).optional().describe(
    "With rate: the same seed picks the same requests",
  ),
  ms: z.number().min(0).max(86_400_000).optional().describe(
    "delay: how long, in milliseconds. Default: 1000",
  ),
  message: z.string().optional().describe("The text of the error"),
  code: z.int().optional().describe("rpcError: the code. Default: -32603"),
  data: z.unknown().optional().describe("rpcError: the error's data"),
  status: z.int().min(400).max(599).optional().describe("httpStatus: the status. Default: 503"),
  retryAfter: z.union([z.int().min(0), z.string().regex(/^[!-~][ -~]{0,99}$/, RETRY_AFTER)], {
    error: RETRY_AFTER,
  }).optional().describe("httpStatus: the Retry-After header, as seconds or an HTTP date"),
  remove: z.array(z.string()).optional().describe(
    "changedTools: the tools that go. Default, without add: the fault's tool",
  ),
  add: z.array(z.looseObject({ name: z.string().min(1) })).optional()
    .describe("changedTools: definitions of new tools, or new definitions of present ones"),
  scope: z.string().regex(/^[!#-[\]-~]+( [!#-[\]-~]+)*$/, "expected OAuth scopes with a space between them")
    .optional().describe(
      "stepUp, insufficientScope: the OAuth scope that the request needs. Default: mcp:write",
    ),
});

export type PlantedFault = z.output<typeof FIELDS>;

/** One entry of `faults`. */
export const FAULT = FIELDS.superRefine((fault, context) => {
  for (const [key, message] of conflicts(fault)) context.addIssue({ code: "custom", path: [key], message });
});

function* conflicts(fault: PlantedFault): Generator<[key: string, message: string]> {
  const { options, toolsOnly, wholeLogin } = KINDS[fault.fault];
  for (const key of wholeLogin ? ["tool", "method", "call", "rate"] : []) {
    if (key in fault) {
      yield [key, `${fault.fault} spoils every login, and aims at no request. Remove ${quote(key)}`];
    }
  }
  for (const key of Object.keys(fault)) {
    if (!OPTIONS.has(key) || options.includes(key)) continue;
    yield [key, `${fault.fault} takes ${options.join(", ") || "no options"}. Remove ${quote(key)}`];
  }
  if (fault.method !== undefined && fault.method !== "tools/call") {
    if (fault.tool !== undefined) yield ["tool", `${fault.method} names no tool. Remove "tool" or "method"`];
    if (toolsOnly) yield ["method", `${fault.fault} changes a tool's result, so it fits only tools/call`];
  }
  if (fault.scope?.split(" ").includes("mcp")) {
    yield ["scope", `every token has the scope "mcp". Name another`];
  }
  if (fault.call !== undefined && fault.rate !== undefined) yield ["rate", `give "call" or "rate", not both`];
  if (fault.seed !== undefined && fault.rate === undefined) yield ["seed", `a seed needs a "rate"`];
  if (fault.fault === "expiredSession" && fault.method === "initialize") {
    yield ["method", "there is no session before initialize. Choose a later method"];
  }
  if (fault.fault === "changedTools" && !fault.tool && !fault.remove?.length && !fault.add?.length) {
    yield ["fault", `changedTools needs "remove" or "add", or a "tool" to remove`];
  }
}
