import { readCapped } from "../../base/body.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, asString, tryParse } from "../../base/json.ts";
import { oneLine, plural } from "../../base/text.ts";
import type { Input, ReadOptions } from "./input.ts";

const SILENCE_SECONDS = 30;
/** What follows the lab's base, or its scope, in the URLs that people have at hand. */
const LAB_ROUTE = /(?:\/servers\/[^/]+)?\/(?:mcp|v1|traces|_lab(?:\/trace)?)$/;

/** The rows that a running lab holds. */
export function labTrace(address: string, options: ReadOptions): Input {
  const given = URL.parse(address);
  if (!given) throw new UserError("Cannot read the trace: its URL is not valid.");
  const path = given.pathname.replace(/\/+$/, "");
  const base = /\/scope\/[^/]+$/.test(path) ? path : path.replace(LAB_ROUTE, "");
  const url = `${given.origin}${base}/_lab/trace`;
  return { name: url, bytes: () => download(url, options) };
}

async function* download(url: string, { token, warn, onDropped }: ReadOptions): AsyncGenerator<Uint8Array> {
  const abort = new AbortController();
  /** Only the lab's silence counts, not the time that a slow reader takes. */
  async function soon<T>(work: Promise<T>): Promise<T> {
    const silence = new Error(`it sent nothing for ${SILENCE_SECONDS} seconds`);
    const timer = setTimeout(() => abort.abort(silence), SILENCE_SECONDS * 1000);
    return await work.finally(() => clearTimeout(timer));
  }
  try {
    if (token && /[^ -~]/.test(token)) throw new UserError("The token must be printable ASCII.");
    const headers: Record<string, string> = token ? { "x-lab-token": token } : {};
    // A redirect would carry the token to another place.
    const response = await soon(fetch(url, { headers, redirect: "manual", signal: abort.signal }));
    if (!response.ok) throw new UserError(`Cannot read ${url}: ${await soon(refusalOf(response))}`);
    const dropped = Number(response.headers.get("x-lab-rows-dropped"));
    if (dropped > 0) {
      onDropped?.(dropped);
      warn?.(
        `${url}: the lab has dropped its oldest ${plural(dropped, "row")}. A --log file keeps them all.`,
      );
    }
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await soon(reader.read());
      if (done) return;
      yield value;
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    const { networkFault } = await import("../../mcp/client/http-faults.ts");
    throw new UserError(networkFault(String(url), error).message);
  } finally {
    abort.abort();
  }
}

async function refusalOf(response: Response): Promise<string> {
  const { status } = response;
  if (status === 401) return "HTTP 401. The lab's token is missing or wrong: give --token, or set LAB_TOKEN.";
  const { error } = asObject(tryParse(await readCapped(response, 2 ** 16) ?? ""));
  const message = asString(error) ?? asString(asObject(error).message);
  return `HTTP ${status}. ${message && status !== 404 ? oneLine(message, 300) : "Is this the URL of a lab?"}`;
}
