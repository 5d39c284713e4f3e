// A step of the login that the authorization server refused.
import { asString } from "../../base/json.ts";
import type { LoginProblem } from "./challenge.ts";
import { isRefresh, type LoginRow } from "./login-row.ts";

const UNKNOWN_CLIENT =
  "Check the client's id and secret, and how it sends them. If it registered itself, delete its saved registration so that it registers again.";

/** By OAuth's error code. */
const FIXES = new Map([
  ["invalid_client", UNKNOWN_CLIENT],
  ["unauthorized_client", "Allow this client the grant type that it uses, at the authorization server."],
  ["unsupported_grant_type", "Use a grant type that the metadata lists in grant_types_supported."],
  ["invalid_redirect_uri", "Give the client a redirect URL that the authorization server allows."],
  ["access_denied", "Log in again and approve, with an account that is allowed to use this server."],
]);

export function failedStep(row: LoginRow): LoginProblem {
  const { step, got, failure, timed } = row;
  const detail = `The ${isRefresh(row) ? "refresh" : step} request got ${failure}.`;
  const code = asString(got.error) ?? "";
  if (code === "invalid_target") {
    const fix =
      "Have the client send the server's own URL as resource, and make the authorization server know that resource.";
    return { id: "OAUTH_WRONG_AUDIENCE", detail, fix };
  }
  if (code === "invalid_scope") {
    const fix = isRefresh(row)
      ? "A refresh cannot add a scope. Have the client log in again for it."
      : "Ask only for scopes that the server's challenge or metadata names, or allow the client the others.";
    return { id: "OAUTH_SCOPE_LACKING", detail, fix };
  }
  const isDown = timed.row.cut === "unreachable" || (timed.row.response?.status ?? 0) >= 500;
  const fix = isDown ? "Check that the authorization server is up, and read its log." : FIXES.get(code);
  if (step === "registration") {
    const aboutMetadata = code === "invalid_client_metadata" &&
      "Correct the client's metadata as the error says.";
    return { id: "OAUTH_REGISTRATION_FAILED", detail, fix: aboutMetadata || fix };
  }
  if (step === "authorization") return { id: "OAUTH_AUTHORIZATION_FAILED", detail, fix };
  return { id: isRefresh(row) ? "OAUTH_REFRESH_FAILED" : "OAUTH_TOKEN_FAILED", detail, fix };
}
