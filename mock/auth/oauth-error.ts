import type { OAuthFaultName } from "../server/faults/kinds.ts";

/** A refusal with one of the error codes that OAuth defines. */
export class OAuthError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
    readonly fault?: OAuthFaultName,
  ) {
    super(message);
  }

  /** RFC 6749 keeps the description to ASCII without quotes or backslashes, so that it fits in a header. */
  get fields(): { error: string; error_description: string } {
    const description = this.message.replaceAll('"', "'").replace(/[^ -[\]-~]/g, "?");
    return { error: this.code, error_description: description };
  }
}
