import { cite, type Finding } from "../finding.ts";

/** Which step failed, how that shows, and what to do where the catalog's fix is not exact enough. */
export type LoginProblem = Pick<Finding, "id" | "detail" | "fix">;

export function challengeParameter(challenge: string, name: string): string | undefined {
  const [, quoted, bare] = new RegExp(`(?:^|[\\s,])${name}=(?:"([^"]*)"|([^\\s,]+))`, "i").exec(challenge) ??
    [];
  return quoted ?? bare;
}

/** Why a token was refused, where the challenge or the body says. */
export function tokenProblem(challenge: string, body: string): LoginProblem | undefined {
  // A URL or the name of a scope may hold any word.
  const said = `${challenge.replace(/\b(?:resource_metadata|realm|scope)="[^"]*"/g, "")} ${
    body.slice(0, 500)
  }`;
  if (/insufficient[_ ]scope/i.test(said)) {
    const scope = challengeParameter(challenge, "scope");
    const fix = `Log in again, and ask for the scope ${scope ? cite(scope) : "that this request needs"}.`;
    return { id: "OAUTH_SCOPE_LACKING", detail: "The token has too little scope.", fix };
  }
  if (/\baudiences?\b|\baud\b|(?:another|different|wrong) resource|resource mismatch/i.test(said)) {
    return { id: "OAUTH_WRONG_AUDIENCE", detail: "The token's audience is not this server." };
  }
  // Many servers say "invalid or expired" of every token, and a fixed key cannot be refreshed.
  if (
    !/expired/i.test(said) ||
    /\bor (?:has |is )?expired|expired,? (?:or|revoked)\b|\b(?:key|session)\b/i.test(said)
  ) return;
  return { id: "OAUTH_NOT_REFRESHED", detail: "The token has expired." };
}

export function hasCredentials(headers: Record<string, string> = {}): boolean {
  return /\S\s+\S|^(?!bearer\s*$)\S+$/i.test(headers.authorization ?? "");
}
