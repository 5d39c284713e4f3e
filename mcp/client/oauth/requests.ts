// Requests to an authorization server. They pass no watcher, so they are in no trace.
import { type FetchLike, OAuthError } from "@modelcontextprotocol/client";
import { readCapped } from "../../../base/body.ts";
import { withoutKey } from "../../../base/credentials.ts";
import { reasonOf } from "../../../base/errors.ts";
import { asArray, asObject, formatPath } from "../../../base/json.ts";
import { formatBytes, oneLine } from "../../../base/text.ts";
import { ConnectionError } from "../errors.ts";
import { labelOf, networkFault } from "../http-faults.ts";

const MAX_BYTES = 2 ** 20;

export function oauthFetch(timeoutMs: number): FetchLike {
  return async (url, init) => {
    const label = labelOf(new URL(url));
    const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
    try {
      const response = await fetch(url, { ...init, redirect: "manual", signal });
      const text = await readCapped(response, MAX_BYTES);
      if (text !== undefined) return new Response(text || null, response);
    } catch (error) {
      if (!signal.aborted) throw networkFault(label, error);
      throw new ConnectionError("timeout", `${label} did not answer within ${timeoutMs / 1000} s.`);
    }
    throw new ConnectionError("reply", `${label} sent a reply over the limit of ${formatBytes(MAX_BYTES)}.`);
  };
}

/** What the SDK threw, as one sentence or more, without the secrets that a server may have quoted. */
export function describeOAuthFailure(error: unknown, secrets: string[]): string {
  return `${oneLine(secrets.reduce(withoutKey, causeOf(error)), 500).replace(/\.$/, "")}.`;
}

function causeOf(error: unknown): string {
  // These two quote the body, which may be tokens in a shape that the SDK does not read.
  if (error instanceof SyntaxError) return "The answer is not JSON";
  const [unread, status] = /^(HTTP \d+)?(?:: )?Invalid OAuth error response/.exec(reasonOf(error)) ?? [];
  if (unread) return `The answer is ${status ?? "a failure"} with no OAuth error in it`;
  if (error instanceof OAuthError) {
    return `The authorization server said ${error.code}${
      error.message && error.message !== error.code ? ` (${error.message})` : ""
    }`;
  }
  const wrong = asArray(asObject(error).issues).map((issue) => formatPath(asObject(issue).path as string[]));
  return wrong.length > 0 ? `The answer has no valid ${wrong.join(", ") || "object"}` : reasonOf(error);
}
