import { Buffer } from "node:buffer";
import * as z from "zod";
import { readCapped } from "../../base/body.ts";
import { reasonOf } from "../../base/errors.ts";
import { asObject, type JsonObject, tryParse } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { sameSecret, type Signer } from "../../mcp/signer.ts";
import { OAuthError } from "./oauth-error.ts";

/** The client that needs no registration. */
export const KNOWN_CLIENT = "lab-client";
const KNOWN_SECRET = "lab-secret";
export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"] as const;

const MAX_DOCUMENT_BYTES = 64 * 1024;
const FETCH_TIMEOUT_MS = 5000;
/** A client id holds them, and has to fit in a URL and in a token. */
const MAX_REDIRECT_CHARS = 2000;
const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;

const CLIENT_METADATA = z.object({
  redirect_uris: z.array(z.string().refine(isRedirectUri, "expected an absolute URL without a fragment"))
    .refine((uris) => uris.join("").length <= MAX_REDIRECT_CHARS, `over ${MAX_REDIRECT_CHARS} characters`)
    .nullish(),
  grant_types: z.array(z.string()).nullish(),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).nullish(),
});

interface Registration {
  redirects: string[];
  confidential: boolean;
}

/** The OAuth clients. A registration is sealed into its id, so no instance has to remember it. */
export class OAuthClients {
  constructor(
    private readonly signer: Signer,
    private readonly documentHosts: readonly string[],
    private readonly labToken?: string,
  ) {}

  register(sent: unknown): JsonObject {
    const metadata = checked(sent, "invalid_client_metadata");
    const redirects = metadata.redirect_uris ?? [];
    const grants = metadata.grant_types ?? ["authorization_code", "refresh_token"];
    if (redirects.length === 0 && grants.includes("authorization_code")) {
      throw new OAuthError("invalid_redirect_uri", "redirect_uris needs at least one URL.");
    }
    const method = metadata.token_endpoint_auth_method ?? "client_secret_basic";
    const confidential = method !== "none";
    const held = JSON.stringify([crypto.randomUUID().slice(0, 8), { redirects, confidential }]);
    const id = this.signer.seal("oauth client", Buffer.from(held).toString("base64url"));
    return {
      ...asObject(sent),
      client_id: id,
      client_id_issued_at: Math.floor(Date.now() / 1000),
      client_secret: confidential ? this.#secretOf(id) : undefined,
      client_secret_expires_at: confidential ? 0 : undefined,
      redirect_uris: redirects,
      grant_types: grants,
      token_endpoint_auth_method: method,
    };
  }

  /** Where a client's answer goes. A loopback URL may have any port, as RFC 8252 asks. */
  async redirectFor(id: string, asked: string | null): Promise<string> {
    const known = id === KNOWN_CLIENT ? undefined : await this.#redirectsOf(id);
    const uri = asked ?? (known?.length === 1 ? known[0]! : "");
    if (!isRedirectUri(uri)) {
      throw new OAuthError("invalid_request", "redirect_uri must be an absolute URL without a fragment.");
    }
    if (!known || known.some((one) => one.replace(LOOPBACK, "$1") === uri.replace(LOOPBACK, "$1"))) {
      return uri;
    }
    throw new OAuthError("invalid_request", `The redirect_uri ${quote(uri)} is not one of the client's.`);
  }

  /** Refuses a wrong secret, or the lack of one that was issued. Gives whether the client has proved itself. */
  authenticate(id: string, secret: string | undefined): boolean {
    if (isDocumentUrl(id)) return false;
    if (id === KNOWN_CLIENT ? !secret : !this.#registration(id).confidential) return false;
    if (sameSecret(this.#secretOf(id), secret ?? "")) return true;
    throw new OAuthError("invalid_client", `The client's secret is ${secret ? "wrong" : "missing"}.`, 401);
  }

  #secretOf(id: string): string {
    if (id === KNOWN_CLIENT) return this.labToken ?? KNOWN_SECRET;
    return this.signer.digest("oauth client secret", id).toString("hex");
  }

  #registration(id: string): Registration {
    const held = this.signer.open("oauth client", id);
    if (held !== undefined) return JSON.parse(Buffer.from(held, "base64url").toString())[1];
    const message = `The client id is not registered. Register again, or use the id ${KNOWN_CLIENT}.`;
    throw new OAuthError("invalid_client", message, 401);
  }

  async #redirectsOf(id: string): Promise<string[]> {
    if (!isDocumentUrl(id)) return this.#registration(id).redirects;
    const document = await this.#fetchDocument(id);
    if (asObject(document).client_id !== id) {
      throw new OAuthError(
        "invalid_client",
        "The metadata document must be JSON whose client_id is its URL.",
      );
    }
    return checked(document, "invalid_client").redirect_uris ?? [];
  }

  async #fetchDocument(id: string): Promise<unknown> {
    const url = new URL(id);
    const refusal = (reason: string): OAuthError =>
      new OAuthError(
        "invalid_client",
        `Cannot read the client's metadata document at ${url.host}: ${reason}.`,
      );
    if (!this.documentHosts.some((host) => [url.host, url.hostname].includes(host))) {
      throw refusal("the host is not allowed. If it is yours, add it with --oauth-client-host");
    }
    if (url.protocol !== "https:" && !LOOPBACK.test(url.href)) throw refusal("the URL must be https");
    if (url.username || url.password || url.pathname === "/") {
      throw refusal("the URL needs a path, and no login");
    }
    try {
      // A redirect could lead to a host that was not allowed.
      const response = await fetch(url, {
        redirect: "manual",
        signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
      });
      const text = response.status === 200 ? await readCapped(response, MAX_DOCUMENT_BYTES) : undefined;
      if (text !== undefined) return tryParse(text);
      if (!response.bodyUsed) await response.body?.cancel();
      throw new Error(response.status === 200 ? "it is over 64 KiB" : `it answered HTTP ${response.status}`);
    } catch (error) {
      throw refusal(reasonOf(error));
    }
  }
}

function checked(metadata: unknown, code: string): z.output<typeof CLIENT_METADATA> {
  const { data, error } = CLIENT_METADATA.safeParse(metadata);
  if (data) return data;
  const { path, message } = error.issues[0]!;
  const isRedirect = path[0] === "redirect_uris" && code === "invalid_client_metadata";
  throw new OAuthError(
    isRedirect ? "invalid_redirect_uri" : code,
    `Bad ${path.join(".") || "JSON"} in the client's metadata: ${message}.`,
  );
}

function isDocumentUrl(id: string): boolean {
  return /^https?:\/\//.test(id) && URL.canParse(id);
}

function isRedirectUri(uri: string): boolean {
  return URL.canParse(uri) && !uri.includes("#") &&
    !/^(javascript|data|vbscript):$/.test(new URL(uri).protocol);
}
