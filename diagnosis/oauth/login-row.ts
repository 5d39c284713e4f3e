import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { LoginStep } from "../../trace/login-step.ts";
import { cite, type Place } from "../finding.ts";
import type { TimedRow } from "../turns/timed-row.ts";
import { hasCredentials } from "./challenge.ts";

/** A step of a login, or the refusal of an MCP request, with what the diagnosis reads of it. */
export interface LoginRow {
  step: LoginStep | "refusal";
  timed: TimedRow;
  place: Place;
  /** The query or the body of a step. */
  sent: JsonObject;
  /** The body of the response, or the query of the redirect that ends an authorization. */
  got: JsonObject;
  /** What came back, where it is a failure. */
  failure?: string;
}

export function loginRowOf(step: LoginRow["step"], timed: TimedRow): LoginRow {
  const { request: { url = "", body } = {}, response, cut, error } = timed.row;
  const query = (address: string): JsonObject =>
    Object.fromEntries(URL.parse(address, url)?.searchParams ?? []);
  const fields = (text = ""): JsonObject =>
    /^\w+=/.test(text) ? Object.fromEntries(new URLSearchParams(text)) : asObject(parseCaptured(text));
  const location = response?.headers?.location;
  const got = step === "authorization" && location ? query(location) : fields(response?.body);
  const sent = step === "authorization" ? query(url) : step === "token" ? fields(body) : {};
  const status = response?.status ?? 0;
  const said = [got.error, got.error_description].flatMap((part) => asString(part) ?? []).join(": ");
  const failure = cut === "unreachable"
    ? `no answer: ${cite(error)}`
    : status >= 400
    ? `HTTP ${status}${said || response?.body ? `: ${cite(said || response?.body)}` : ""}`
    : said
    ? cite(said)
    : undefined;
  return { step, timed, place: timed.place, sent, got, failure };
}

export function isIssue({ step, failure, timed }: LoginRow): boolean {
  const status = timed.row.response?.status ?? 0;
  return step === "token" && !failure && status >= 200 && status < 300;
}

export function isRefresh({ sent }: LoginRow): boolean {
  return sent.grant_type === "refresh_token";
}

export function isDiscovery({ step }: LoginRow): boolean {
  return step.endsWith("metadata");
}

export function hadToken({ timed }: LoginRow): boolean {
  return hasCredentials(timed.row.request?.headers);
}

export function challengeIn({ timed }: LoginRow): string {
  return timed.row.response?.headers?.["www-authenticate"] ?? "";
}

/** A row has the URL at which the server was reached. Behind a proxy or the tap, the client knows it by another. */
export function urlsOf({ timed }: LoginRow): string[] {
  const { url = "", headers = {} } = timed.row.request ?? {};
  const path = URL.parse(url)?.pathname ?? "";
  const at = (host?: string): string[] => host ? [`https://${host}${path}`, `http://${host}${path}`] : [];
  return [...at(headers["x-forwarded-host"]?.split(",")[0]), url, ...at(headers.host)];
}
