import { Buffer } from "node:buffer";
import { quote } from "../../base/text.ts";
import type { OAuthFaultName } from "../server/faults/kinds.ts";
import type { PlantedFault } from "../server/faults/schema.ts";
import type { OAuthClients } from "./clients.ts";
import { OAuthError } from "./oauth-error.ts";
import { BASE_SCOPE, type Site } from "./site.ts";
import type { Tokens } from "./tokens.ts";

/** One request to the authorization server, and what it is answered from. */
export interface LoginRequest {
  site: Site;
  params: URLSearchParams;
  headers: Record<string, string>;
  clients: OAuthClients;
  tokens: Tokens;
  labToken?: string;
  faults: PlantedFault[];
}

export interface LoginReply {
  status?: number;
  headers?: Record<string, string>;
  body?: object;
  fault?: OAuthFaultName;
}

export function isPlanted({ faults }: LoginRequest, name: OAuthFaultName): boolean {
  return faults.some(({ fault }) => fault === name);
}

export function scopeNeededBy({ scope = "mcp:write" }: PlantedFault): string[] {
  return scope.split(" ");
}

export function required(params: URLSearchParams, name: string): string {
  const [value, ...more] = params.getAll(name);
  if (value && more.length === 0) return value;
  throw new OAuthError("invalid_request", `The parameter ${name} is ${value ? "repeated" : "missing"}.`);
}

/** Whatever is asked for, but for what a fault withholds. */
export function grantedScope({ params, faults }: LoginRequest): string {
  const withheld = faults.filter(({ fault }) => fault === "insufficientScope").flatMap(scopeNeededBy);
  const asked = (params.get("scope") ?? "").split(" ").filter((one) => one && !withheld.includes(one));
  // Some clients step up with the new scope alone.
  return [...new Set([BASE_SCOPE, ...asked])].join(" ");
}

/** Clients of 2025-03-26 name no resource. */
export function audienceOf({ params, site }: LoginRequest): string {
  const own = `${site.issuer}/mcp`;
  const other = params.getAll("resource").find((resource) => !site.serves(resource));
  if (other === undefined) return params.get("resource") ?? own;
  throw new OAuthError("invalid_target", `The resource ${quote(other)} is not this server, which is ${own}.`);
}

export function basicLogin({ authorization = "" }: Record<string, string>): [string, string] | undefined {
  const encoded = /^Basic +(\S+)$/i.exec(authorization)?.[1];
  const parts = encoded && /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString());
  return parts ? [parts[1]!, parts[2]!] : undefined;
}
