import type { IncomingMessage, ServerResponse } from "node:http";
import type { Refusal } from "../../../base/refusal.ts";
import type { Watcher } from "../../../mcp/exchange.ts";
import { tapOrigin } from "../addresses.ts";
import { causeOf, type Dialer } from "../dial.ts";
import { recordOf } from "../headers.ts";
import { HttpLog } from "../http-log.ts";
import { answerWith } from "../refusal.ts";
import { split } from "../router.ts";
import { callback, redirectTo } from "./authorize.ts";
import type { LoginRoute, LoginRoutes } from "./routes.ts";
import { locationOf, MAX_LOGIN_BYTES, readWhole, sendForMetadata, sendWhole, without } from "./send.ts";
import type { WholeResponse } from "./send.ts";
import { type LoginStepPlan, planStep } from "./steps.ts";
import { LoginView } from "./view.ts";

/** Passes the steps of a login. A row has what the upstream got and sent, and lists what the client saw differently. */
export class LoginRelay {
  constructor(
    private readonly routes: LoginRoutes,
    private readonly dialer: Dialer,
    private readonly watcher: Watcher,
    private readonly warn: (message: string) => void,
  ) {}

  /** Gives the refusal where it has not answered. `refusal` is that of the access checks. */
  async serve(
    request: IncomingMessage,
    response: ServerResponse,
    refusal?: Refusal,
  ): Promise<Refusal | void> {
    const route = await this.routes.route(request.url!, !refusal);
    if ("status" in route) return refusal ?? route;
    // A browser cannot send the tap's token. It is only redirected, and nothing goes upstream for it.
    const isBrowsers = request.method === "GET" && (route.step === "authorize" || route.step === "callback");
    if (refusal && !(refusal.status === 401 && isBrowsers)) return refusal;
    const view = new LoginView(route.server, tapOrigin(request), route.scope);
    const url = new URL(route.url);
    url.search = [url.search.slice(1), split(request.url!)[1].slice(1)].filter(Boolean).join("&");
    if (route.step === "callback") {
      const answer = callback(route.provider, url, view);
      return answer
        ? write(response, answer)
        : { status: 404, message: "No login waits here. Log in again." };
    }
    const body = await readWhole(request);
    if (!body) return void response.writeHead(413).end("A step of a login is limited to 1 MiB.\n");
    // A browser's cookies for the tap's host are those of other programs on it.
    const rawHeaders = isBrowsers ? without(request.rawHeaders, "cookie") : request.rawHeaders;
    const plan = planStep(route, { method: request.method!, url, rawHeaders, body }, {
      view,
      cannot: (what) =>
        this.warn(
          `${url.origin} ${what}. If the login fails, start the client with \`run\`, which changes no URL.`,
        ),
    });
    if (refusal) return write(response, redirectTo(plan.request.url.href));
    await this.#pass(route, plan, view, request, response);
  }

  async #pass(
    { step, scope, server: { upstream: { server } } }: LoginRoute,
    { request: sent, shown }: LoginStepPlan,
    view: LoginView,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const { url } = sent;
    const log = new HttpLog(this.watcher, request, {
      wire: "mcp",
      server,
      scope,
      url: url.href,
      maxRequest: MAX_LOGIN_BYTES,
    });
    if (sent.body?.length) await log.requestChunk(sent.body);
    let got: WholeResponse;
    try {
      got = await (step === "resource" || step === "metadata" ? sendForMetadata : sendWhole)(
        this.dialer,
        sent,
      );
    } catch (error) {
      const message = `The tap cannot reach ${url.origin}${url.pathname}: ${causeOf(error as Error)}`;
      return await answerWith({ status: 502, message }, response, log, {
        cut: "unreachable",
        failure: message,
      });
    }
    const answer = shown(got);
    if (view.rewritten.length > 0) log.exchange.rewritten = view.rewritten;
    log.begin(got.status, recordOf(got.rawHeaders));
    if (got.body.length > 0) await log.responseChunk(got.body);
    await log.end();
    // A relative Location would lead to the tap's other routes.
    write(response, answer, locationOf(answer, url)?.href);
  }
}

function write(
  response: ServerResponse,
  { status, rawHeaders, body }: WholeResponse,
  location?: string,
): void {
  const headers = location ? [...without(rawHeaders, "location"), "Location", location] : rawHeaders;
  response.writeHead(status, [...without(headers, "content-length"), "Content-Length", String(body.length)])
    .end(body);
}
