import { errors, jwtVerify, SignJWT } from "jose";
import type { Signer } from "../../mcp/signer.ts";
import type { State } from "../../store/store.ts";
import { OAuthError } from "./oauth-error.ts";

/** What was approved, and for whom. */
export type Grant = {
  client_id: string;
  scope: string;
  aud: string;
  /** A code alone has these. */
  redirect_uri?: string;
  code_challenge?: string;
};
export type SignedGrant = Grant & { jti: string };

export const TOKEN_KINDS = {
  code: { name: "authorization code", typ: "code+jwt", seconds: 600, error: "invalid_grant", status: 400 },
  access: { name: "access token", typ: "at+jwt", seconds: 3600, error: "invalid_token", status: 401 },
  refresh: {
    name: "refresh token",
    typ: "rt+jwt",
    seconds: 30 * 86_400,
    error: "invalid_grant",
    status: 400,
  },
} as const;
type TokenKind = keyof typeof TOKEN_KINDS;

/** Codes and tokens are signed and not kept, so every instance with the same secret accepts them. */
export class Tokens {
  readonly #key: Promise<CryptoKey>;

  constructor(signer: Signer, private readonly state: State) {
    const bytes = new Uint8Array(signer.digest("oauth", "tokens"));
    this.#key = crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, [
      "sign",
      "verify",
    ]);
  }

  async sign(kind: TokenKind, issuer: string, grant: Grant): Promise<string> {
    const { typ, seconds } = TOKEN_KINDS[kind];
    return await new SignJWT(grant).setProtectedHeader({ alg: "HS256", typ }).setIssuer(issuer)
      .setSubject("lab-user").setJti(crypto.randomUUID()).setIssuedAt().setExpirationTime(`${seconds}s`)
      .sign(await this.#key);
  }

  async verify(kind: TokenKind, token: string): Promise<SignedGrant> {
    const { name, typ, error: code, status } = TOKEN_KINDS[kind];
    try {
      return (await jwtVerify<SignedGrant>(token, await this.#key, { typ, algorithms: ["HS256"] })).payload;
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      const reason = error instanceof errors.JWTExpired
        ? "has expired"
        : "was not issued by this lab, or was issued before it restarted";
      throw new OAuthError(code, `The ${name} ${reason}.`, status);
    }
  }

  /** Ends one before its time. Gives whether it was good until then. */
  async end(kind: TokenKind, { jti }: SignedGrant): Promise<boolean> {
    const keptMs = TOKEN_KINDS[kind].seconds * 1000;
    return await this.state.update<number>(`oauth:ended:${jti}`, (count = 0) => count + 1, keptMs) === 1;
  }

  async hasEnded({ jti }: SignedGrant): Promise<boolean> {
    return await this.state.get(`oauth:ended:${jti}`) !== undefined;
  }
}
