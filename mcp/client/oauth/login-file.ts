import type {
  OAuthClientInformationMixed,
  OAuthDiscoveryState,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { dirname } from "node:path";
import { reasonOf, UserError } from "../../../base/errors.ts";
import { asObject, isObject, tryParse } from "../../../base/json.ts";
import { writeWhole } from "../../../base/write-whole.ts";

const VERSION = 1;

/** All that is needed to use one server's token, and to renew it where it came from. */
export interface Login {
  discovery: OAuthDiscoveryState;
  client: OAuthClientInformationMixed;
  /** The user named the client, so the next login takes it too. */
  preRegistered: boolean;
  /** Absent for client credentials. */
  redirectUrl?: string;
  /** What was asked for. `tokens.scope` is what was granted, where that differs. */
  scope?: string;
  tokens: OAuthTokens;
  /** In milliseconds since 1970. */
  expiresAt?: number;
}

/** The logins of one user, by server. */
export class LoginFile {
  constructor(readonly path: string) {}

  get(server: URL): Login | undefined {
    const login = this.#read()[keyOf(server)];
    if (login === undefined || isLogin(login)) return login;
    throw new UserError(`The login for ${keyOf(server)} in ${this.path} is damaged. Remove it with logout.`);
  }

  /**
   * Replaces a server's login by what `change` gives. Other commands wait meanwhile, since a refresh token may be good
   * only once.
   */
  async update<T extends Login | undefined>(server: URL, change: () => T | Promise<T>): Promise<T> {
    using lock = this.#openLock();
    await lock.lock(true);
    const servers = this.#read();
    const login = servers[keyOf(server)] = await change();
    await writeWhole(this.path, [JSON.stringify({ v: VERSION, servers }, null, 2), "\n"], { mode: 0o600 });
    return login;
  }

  /** Returns what was there, which may be damaged. */
  async remove(server: URL): Promise<unknown> {
    const found = this.#read()[keyOf(server)];
    if (found !== undefined) await this.update(server, () => undefined);
    return found;
  }

  #openLock(): Deno.FsFile {
    try {
      Deno.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      return Deno.openSync(`${this.path}.lock`, { write: true, create: true, mode: 0o600 });
    } catch (error) {
      throw new UserError(`Cannot write ${this.path}: ${reasonOf(error)}.`);
    }
  }

  #read(): Record<string, unknown> {
    let text: string;
    try {
      text = new TextDecoder().decode(Deno.readFileSync(this.path));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return {};
      throw new UserError(`Cannot read ${this.path}: ${reasonOf(error)}.`);
    }
    // The parser's own message would quote the text, and so a token.
    const { v, servers } = asObject(tryParse(text));
    if (v === VERSION && isObject(servers)) return servers;
    throw new UserError(
      typeof v === "number" && v > VERSION
        ? `${this.path} has version ${v}, and this release reads ${VERSION}. Upgrade the lab.`
        : `${this.path} is damaged. Delete it, and log in again.`,
    );
  }
}

export function isLogin(value: unknown): value is Login {
  const { discovery, client, tokens } = asObject(value);
  return [
    asObject(discovery).authorizationServerUrl,
    asObject(client).client_id,
    asObject(tokens).access_token,
  ]
    .every((member) => typeof member === "string");
}

export function withExpiry(tokens: OAuthTokens): Pick<Login, "tokens" | "expiresAt"> {
  return { tokens, expiresAt: tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined };
}

export function secretsOf({ client, tokens }: Partial<Login>): string[] {
  return [client?.client_secret, tokens?.access_token, tokens?.refresh_token].filter((secret) =>
    secret !== undefined
  );
}

/** The query is left out, since it may hold a key. */
function keyOf({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/$/, "");
}
