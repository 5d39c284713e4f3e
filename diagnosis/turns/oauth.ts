import { parseCaptured } from "../../base/captured.ts";
import { asObject } from "../../base/json.ts";
import { cite, type Finding } from "../finding.ts";
import type { TimedRow } from "./timed-row.ts";

/** What the server's challenge adds to a refusal of credentials that were sent. */
export function withChallenge(refusal: Finding, { row }: TimedRow): Finding {
  const challenge = row.response?.headers?.["www-authenticate"] ?? "";
  const said = `${challenge} ${row.error}`;
  const detail = refusal.detail + (/error=/.test(challenge) ? ` Its challenge was ${cite(challenge)}.` : "");
  if (/insufficient_scope/.test(said)) {
    const scope = /\bscope="([^"]+)"/.exec(challenge)?.[1];
    const fix = `Log in again, and ask for the scope ${scope ? cite(scope) : "that this request needs"}.`;
    return { ...refusal, detail, fix };
  }
  if (!/expired/i.test(said)) return { ...refusal, detail };
  const fix =
    "The token has expired. Have the client use its refresh token after a 401, and repeat the request. A new login or token helps only until that one expires.";
  return { ...refusal, detail, fix };
}

/** A refusal, explained by the authorization server's metadata where that leaves a new client no way to get an id. */
export function withMetadata(refusal: Finding, { row, place }: TimedRow): Finding {
  const metadata = asObject(parseCaptured(row.response?.body));
  if (!metadata.authorization_endpoint || metadata.registration_endpoint) return refusal;
  if (metadata.client_id_metadata_document_supported || refusal.fix) return refusal;
  return {
    ...refusal,
    detail: `${refusal.detail} The authorization server's metadata has no registration_endpoint.`,
    places: [...refusal.places, place],
    fix:
      "Register the client with the authorization server by hand and give it that client id, or turn on dynamic client registration there. Then log in.",
  };
}
