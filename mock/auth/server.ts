import { bearerToken } from "../../base/credentials.ts";
import { BrokenRequest, readCapped } from "../../base/body.ts";
import { reasonOf } from "../../base/errors.ts";
import { asObject, tryParse } from "../../base/json.ts";
import { type IncomingRequest, JSON_HEADERS } from "../../mcp/http/incoming-request.ts";
import type { RpcReply } from "../../mcp/jsonrpc.ts";
import { sameSecret, Signer } from "../../mcp/signer.ts";
import type { State } from "../../store/store.ts";
import { plant, type Planted } from "../server/faults/due.ts";
import { isOAuthFault } from "../server/faults/kinds.ts";
import type { PlantedFault } from "../server/faults/schema.ts";
import { Overrides } from "../server/overrides.ts";
import { authorize } from "./authorize.ts";
import { OAuthClients } from "./clients.ts";
import { challengeOf, checkFaults, checkToken } from "./guard.ts";
import { isPlanted, type LoginReply, type LoginRequest } from "./login.ts";
import { resourceMetadata, serverMetadata } from "./metadata.ts";
import { OAuthError } from "./oauth-error.ts";
import { RESOURCE_METADATA, Site } from "./site.ts";
import { issueTokens } from "./token-endpoint.ts";
import { Tokens } from "./tokens.ts";

/** A login's request has no need to be larger. Nor has the evidence of what a stranger was refused. */
const MAX_BODY_BYTES = 64 * 1024;

export interface OAuthSettings {
  /** Instances that share it accept each other's tokens and clients. */
  secret: string;
  labToken?: string;
  /** Where clients' metadata documents may be fetched. */
  clientHosts: readonly string[];
  maxRequestBytes: number;
  state: State;
  faultsInFiles(): readonly PlantedFault[];
}

/** The mock authorization server, and the check of its tokens in front of the MCP endpoints. */
export class OAuthServer {
  readonly #tokens: Tokens;

  constructor(private readonly settings: OAuthSettings) {
    this.#tokens = new Tokens(new Signer(settings.secret), settings.state);
  }

  /** Answers a step of the login. `resource` is the path of the MCP endpoint that metadata is asked about. */
  async serve(incoming: IncomingRequest, scope: string, path: string, resource: string): Promise<void> {
    incoming.exchange.scope = scope || undefined;
    await send(incoming, await this.#answer(incoming, scope, path, resource).catch(failure));
  }

  /** Gives whether a request for the MCP endpoint at `path` may go on. If not, it has been answered. */
  async admit(incoming: IncomingRequest, path: string): Promise<boolean> {
    const { labToken, maxRequestBytes, state } = this.settings;
    const { request, headers, scope } = incoming;
    const token = bearerToken(headers.authorization);
    if (labToken && token && sameSecret(labToken, token)) return true;
    const site = new Site(incoming, scope);
    let body: string | undefined;
    try {
      if (!token) {
        throw new OAuthError("unauthorized", "The request has no access token. Log in with OAuth.", 401);
      }
      const grant = await checkToken(token, site, this.#tokens);
      const planted = await this.#planted(scope);
      if (planted.length === 0) return true;
      // A body that cannot be read is for the endpoint to refuse.
      body = await readCapped(request.clone(), maxRequestBytes).catch(() => undefined);
      await checkFaults(tryParse(body ?? ""), grant, planted, { scope, tokens: this.#tokens, state });
      return true;
    } catch (error) {
      incoming.exchange.request.body = body ??
        await readCapped(request, MAX_BODY_BYTES).catch(() => undefined);
      const challenge = error instanceof OAuthError &&
        { "www-authenticate": challengeOf(error, site.metadataUrl(path), token !== undefined) };
      await send(incoming, { ...failure(error), headers: { ...challenge } });
      return false;
    }
  }

  async #answer(
    incoming: IncomingRequest,
    scope: string,
    path: string,
    resource: string,
  ): Promise<LoginReply> {
    const { request, headers, exchange } = incoming;
    const { secret, clientHosts, labToken } = this.settings;
    const allow = path === "/token" || path === "/register" ? "POST" : "GET";
    if (request.method !== allow) {
      return {
        ...failure(new OAuthError("invalid_request", `${path} takes ${allow}.`, 405)),
        headers: { allow },
      };
    }
    const body = allow === "POST" ? exchange.request.body = await readCapped(request, MAX_BODY_BYTES) : "";
    if (body === undefined) throw new OAuthError("invalid_request", "The request is over 64 KiB.", 413);
    const login: LoginRequest = {
      site: new Site(incoming, scope),
      params: new URLSearchParams(allow === "POST" ? body : URL.parse(request.url)?.search),
      headers,
      // A client that finds no registration in its scope may try the root's, which must not get it in.
      clients: new OAuthClients(new Signer(`${secret}\n${scope}`), clientHosts, labToken),
      tokens: this.#tokens,
      labToken,
      faults: (await this.#planted(scope)).map(({ fault }) => fault),
    };
    if (path === "/authorize") return await authorize(login);
    if (path === "/register") {
      if (!isPlanted(login, "noRegistration")) {
        return { status: 201, body: login.clients.register(tryParse(body)) };
      }
      throw new OAuthError("not_found", "This server does not register clients.", 404, "noRegistration");
    }
    if (path === "/token") {
      if (/^application\/x-www-form-urlencoded/i.test(headers["content-type"] ?? "")) {
        return await issueTokens(login);
      }
      throw new OAuthError("invalid_request", "Content-Type must be application/x-www-form-urlencoded.");
    }
    if (path === RESOURCE_METADATA) return resourceMetadata(login, resource);
    return serverMetadata(login, clientHosts.length > 0);
  }

  async #planted(scope: string): Promise<Planted[]> {
    const added = await new Overrides<PlantedFault>(this.settings.state, "faults").list(scope);
    return [...plant(added), ...plant(this.settings.faultsInFiles())]
      .filter(({ fault }) => isOAuthFault(fault.fault));
  }
}

function failure(thrown: unknown): LoginReply {
  const { status, fields, fault } = thrown instanceof OAuthError
    ? thrown
    : thrown instanceof BrokenRequest
    ? new OAuthError("invalid_request", thrown.message, thrown.status)
    : new OAuthError("server_error", reasonOf(thrown), 500);
  return { status, body: fields, fault };
}

function send(incoming: IncomingRequest, { status = 200, headers, body, fault }: LoginReply): Promise<void> {
  const { exchange } = incoming;
  if (fault) {
    const request = asObject(tryParse(exchange.request.body ?? ""));
    exchange.handled = [{ request, reply: body as RpcReply, notes: { fault } }];
  }
  const all = { ...body && JSON_HEADERS, "cache-control": "no-store", ...headers };
  return incoming.reply(status, all, body && JSON.stringify(body));
}
