import type { Hint } from "../../base/advice.ts";
import { reasonOf } from "../../base/errors.ts";
import { asObject, isObject, tryParse } from "../../base/json.ts";
import { shellWord } from "../../base/split-words.ts";
import { oneLine, quote } from "../../base/text.ts";
import { certificateFault } from "./certificate-faults.ts";
import { ConnectionError, describeRpcError } from "./errors.ts";
import { within } from "./link.ts";

/** Both the global `fetch` and a server's own handler fit. */
export type Fetch = (request: Request) => Response | Promise<Response>;

interface Asked {
  url: string;
  headers: Headers;
  /** The JSON-RPC method. */
  method: string;
}

const NETWORK_FAULTS: [pattern: RegExp, cause: string, check: string][] = [
  [/refused/i, "the connection was refused", "Check that the server is running, and its host and port."],
  [
    /dns error|lookup address|ENOTFOUND/i,
    "the host name was not found (DNS)",
    "Check its spelling and your network.",
  ],
  [
    /corrupt message|\btls\b|handshake/i,
    "the TLS handshake failed",
    "If the server speaks plain HTTP, use http://.",
  ],
  [/invalid HTTP/i, "the answer is not HTTP", "Check the port. If the server speaks TLS, use https://."],
  [
    /reset|socket hang up|closed before|broken pipe|reading a body|end of file/i,
    "the connection was cut before the answer was complete",
    "Check the server's log and any proxy. If the server speaks TLS, use https://.",
  ],
];

/** A login or a query may hold a key, so messages leave both out. */
export function labelOf(url: URL): string {
  return url.origin + url.pathname;
}

export function networkFault(label: string, error: unknown): ConnectionError {
  const reason = reasonOf(error).replace(/\(?https?:\/\/\S+/g, "");
  const untrusted = certificateFault(oneLine(reason, 500));
  if (untrusted) return new ConnectionError("unreachable", `Cannot reach ${label}: ${untrusted}`);
  const [, cause, check] = NETWORK_FAULTS.find(([pattern]) => pattern.test(reason)) ??
    [undefined, oneLine(reason, 300), "Check the URL and your network."];
  return new ConnectionError("unreachable", `Cannot reach ${label}: ${cause}. ${check}`);
}

export function badStatus(label: string, asked: Asked, response: Response, body: string): ConnectionError {
  const said = summarize(body).replace(/\.+$/, "");
  const fault = `${label} answered ${asked.method} with HTTP ${response.status}${said && ` (${said})`}.`;
  const hint = response.status === 401 ? loginHint(asked, response, said) : statusHint(asked, response);
  return new ConnectionError("status", fault, response.status, hint);
}

/** For a successful status, or an event, that holds no answer to the request. */
export function badReply(label: string, body: string, response?: Response): ConnectionError {
  const reply = (what: string, hint: Hint): ConnectionError =>
    new ConnectionError("reply", `${label} answered with ${what}.`, undefined, hint);
  const endpoint = "Check that the URL is the MCP endpoint, which often ends in /mcp.";
  if (isHtml(body)) {
    return reply(`${summarize(body)}, not MCP`, (advice) => endpoint + advice.loginPage);
  }
  if (body.trim() === "") return reply(`HTTP ${response?.status} and an empty body`, endpoint);
  const parsed = tryParse(body);
  const start = oneLine(body.trim(), 200);
  if (isObject(parsed) && "jsonrpc" in parsed) {
    return reply(
      `a message that is no answer to the request: ${start}`,
      "It needs the request's id and a result.",
    );
  }
  if (parsed !== undefined) return reply(`JSON that is not JSON-RPC: ${start}`, endpoint);
  if (/^\s*[{[]/.test(body)) return reply(`broken JSON: ${start}`, "Check the server's log and any proxy.");
  const type = response?.headers.get("content-type");
  return reply(`text that is not JSON${type ? ` (${oneLine(type, 60)})` : ""}: ${start}`, endpoint);
}

/** `connect` answers this by trying that transport. */
export function oldTransport(label: string): ConnectionError {
  return new ConnectionError(
    "old_transport",
    `${label} speaks the old HTTP+SSE transport.`,
  );
}

/** Such a server greets a GET with an `endpoint` event. */
export async function speaksOldTransport(fetch: Fetch, { url, headers }: Asked): Promise<boolean> {
  const stop = new AbortController();
  const greets = async (): Promise<boolean> => {
    const request = new Request(url, { headers, redirect: "manual", signal: stop.signal });
    request.headers.set("accept", "text/event-stream");
    request.headers.delete("content-type");
    let text = "";
    const { body } = await fetch(request);
    for await (const chunk of body?.pipeThrough(new TextDecoderStream(), { signal: stop.signal }) ?? []) {
      text += chunk;
      if (/^event: ?endpoint/m.test(text)) return true;
      if (text.length > 4096) break;
    }
    return false;
  };
  const found = await within(2500, greets().catch(() => false));
  stop.abort();
  return found === true;
}

function statusHint({ url, headers, method }: Asked, { status, headers: got }: Response): Hint {
  const location = URL.parse(got.get("location") ?? "", url);
  if (status < 400 && got.has("location") && location) {
    return `It redirects to ${
      oneLine(labelOf(location), 200)
    }. If that is the MCP endpoint, give that URL; ` +
      "if it is a login page, send a token with -H.";
  }
  if (status === 403) return "Check the token's rights, and which hosts and origins the server allows.";
  if (status === 404 && headers.has("mcp-session-id")) {
    return "The session is gone: it expired, the server restarted, or its instances do not share sessions.";
  }
  if ((status === 404 || status === 405) && !["initialize", "server/discover"].includes(method)) {
    return "The same URL answered the handshake. Try again, and check the server's log and any proxy.";
  }
  if (status === 404 || status === 405) {
    const { origin, pathname } = new URL(url);
    if (/\/mcp\/?$/.test(pathname)) return "Check the port, and the path at which the server mounts MCP.";
    return `Check the path: MCP is often at ${origin}${pathname.replace(/(\/sse|\/v1)?\/?$/, "")}/mcp.`;
  }
  if (status === 421) return "Check which Host names the server allows.";
  if (status === 429) {
    return `Try again later${got.has("retry-after") ? ` (Retry-After: ${got.get("retry-after")})` : ""}.`;
  }
  if (status >= 502 && status <= 504) return "Check that the server behind the proxy is running.";
  if (method === "server/discover") return (advice) => advice.unpinRevision;
  if (status === 500 && method === "initialize") {
    return (advice) => `Check the server's log.${advice.pinRevision}`;
  }
  if (status >= 500 || method !== "initialize") return "Check the server's log.";
  return "Check the server's log, and that the URL is a Streamable HTTP MCP endpoint.";
}

/** Leaves out what the server has said already. */
function loginHint({ url, headers }: Asked, response: Response, said: string): Hint {
  const challenge = response.headers.get("www-authenticate") ?? "";
  const asks = /^(bearer)?$/i.test(challenge) ? "" : ` It asks for: ${oneLine(challenge, 200)}`;
  const namesHeader = /authorization: /i.test(said);
  if (headers.has("authorization")) {
    const what = namesHeader ? "its value" : "the Authorization header";
    return `Check that ${what} is right and has not expired.${asks}`;
  }
  const command = /^basic\b/i.test(challenge) ? "" : loginCommand(new URL(url));
  return (advice) =>
    (namesHeader ? advice.addHeader : advice.sendCredentials) +
    (command && advice.logIn && `${advice.logIn} \`${command}\`.`) + asks;
}

export function loginCommand(server: URL, scope?: string): string {
  const words = ["toolcall-lab", "login", labelOf(server), ...scope ? ["--scope", scope] : []];
  return words.map((word) => /^[\w:./-]+$/.test(word) ? word : shellWord(word)).join(" ");
}

function isHtml(body: string): boolean {
  return /^\s*</.test(body) && /<(!doctype html|html|head|body|h1|title)\b/i.test(body.slice(0, 2000));
}

function summarize(body: string): string {
  if (isHtml(body)) {
    const title = /<title>([^<]+)/i.exec(body.slice(0, 20_000))?.[1];
    return `an HTML page${title ? ` titled ${quote(title.trim())}` : ""}`;
  }
  const { error } = asObject(tryParse(body.slice(0, 4096)));
  return isObject(error) ? describeRpcError(error) : oneLine(body.trim(), 200);
}
