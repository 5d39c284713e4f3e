import { readCapped } from "../../base/body.ts";
import { isObject, type JsonObject, tryParse } from "../../base/json.ts";
import { networkFault } from "../../mcp/client/http-faults.ts";
import { type DoctorFinding, found } from "./finding.ts";
import type { ServerOptions } from "./eras.ts";

const MAX_DOCUMENT_BYTES = 2 ** 20;

/** What a server said before its body. */
export type Head = Pick<Response, "status" | "ok" | "headers">;

export class ProbeError extends Error {
  constructor(readonly finding: DoctorFinding) {
    super(finding.message);
  }
}

/** Sends one request by hand, without following a redirect. `path` names it in a finding. */
export function probe(path: string, url: string, init: RequestInit, options: ServerOptions): Promise<Head> {
  return ask(path, url, init, options, (response) => {
    response.body?.cancel().catch(() => {});
    return response;
  });
}

/** The JSON object at a URL, if it has one. */
export function probeDocument(url: string, options: ServerOptions): Promise<JsonObject | undefined> {
  return ask(new URL(url).pathname, url, {}, options, async (response) => {
    const document = tryParse(await readCapped(response, MAX_DOCUMENT_BYTES, {}) ?? "");
    return response.ok && isObject(document) ? document : undefined;
  });
}

async function ask<Answer>(
  path: string,
  url: string,
  init: RequestInit,
  { fetch: send = fetch, timeoutMs, signal }: ServerOptions,
  read: (response: Response) => Answer | Promise<Answer>,
): Promise<Answer> {
  const late = AbortSignal.timeout(Math.ceil(timeoutMs));
  try {
    const stop = AbortSignal.any([late, ...signal ? [signal] : []]);
    const response = await send(new Request(url, { ...init, redirect: "manual", signal: stop }));
    return await read(response);
  } catch (error) {
    signal?.throwIfAborted();
    const why = late.aborted
      ? `No answer came within ${timeoutMs / 1000} s.`
      : networkFault("the server", error).message;
    throw new ProbeError(found("probe_failed", path, why));
  }
}

/** The findings of a series of probes, up to and with the first that got no answer. */
export async function collect(series: AsyncIterable<DoctorFinding>): Promise<DoctorFinding[]> {
  const findings = [];
  try {
    for await (const finding of series) findings.push(finding);
  } catch (error) {
    if (!(error instanceof ProbeError)) throw error;
    findings.push(error.finding);
  }
  return findings;
}
