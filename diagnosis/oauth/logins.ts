import { asArray, asString } from "../../base/json.ts";
import type { LoginStep } from "../../trace/login-step.ts";
import type { Finding } from "../finding.ts";
import { serverAt, serverOf, type TimedRow } from "../turns/timed-row.ts";
import { challengeParameter, hasCredentials } from "./challenge.ts";
import { explainLogin } from "./explain.ts";
import { challengeIn, hadToken, isDiscovery, isIssue, type LoginRow, loginRowOf } from "./login-row.ts";
import type { Issue } from "./refused-token.ts";

/** How long a person may take to log in. */
export const LOGIN_MS = 600_000;
/** A refusal after this long a silence belongs to a new attempt. */
const ATTEMPT_MS = 60_000;
/** Requests that were sent side by side end within this time. */
const OVERLAP_MS = 5000;
const MAX_KEPT = 32;

/** What one client has done to get into one server, since a request of its last worked. */
class Login {
  rows: LoginRow[] = [];
  issue?: Issue;
  /** Each is rewritten as the login goes on, since connections and calls already hold it. */
  watched: { finding: Finding; plain: Finding; row: LoginRow }[] = [];
  readonly origins = new Set<string | undefined>();
  last = -Infinity;

  constructor(readonly scope: string | undefined, public server?: string, public agent?: string) {}

  add(row: LoginRow): void {
    const { timed, got } = row;
    if (timed.start - this.last > (row.step === "refusal" ? ATTEMPT_MS : LOGIN_MS)) this.watched = [];
    this.last = timed.end;
    this.rows = [...this.rows.slice(1 - MAX_KEPT), row];
    const named = [
      timed.row.request?.url,
      challengeParameter(challengeIn(row), "resource_metadata"),
      ...asArray(got.authorization_servers).slice(0, 4),
      got.authorization_endpoint,
      got.token_endpoint,
      got.registration_endpoint,
    ];
    for (const url of this.origins.size < MAX_KEPT ? named : []) if (url) this.origins.add(originOf(url));
    if (isIssue(row)) {
      const authorization = this.rows.findLast(({ step }) => step === "authorization") ??
        this.issue?.authorization;
      this.issue = { token: row, authorization, untried: true };
    }
    this.#rewrite();
  }

  watch(plain: Finding): Finding {
    const finding = { ...plain };
    this.watched = [...this.watched.slice(1 - MAX_KEPT), { finding, plain, row: this.rows.at(-1)! }];
    this.#rewrite();
    return finding;
  }

  /** A request with a token has worked. */
  succeed({ start }: TimedRow): void {
    const last = this.rows.findLast((row) => !isDiscovery(row));
    if (!last || start < last.timed.start) return;
    const refusal = this.rows.findLast(({ step }) => step === "refusal");
    // It may have set out with the old token, which says nothing of the login that is under way.
    if (!isIssue(last) && refusal && hadToken(refusal) && start - this.last < OVERLAP_MS) return;
    if (this.issue) this.issue.untried = false;
    [this.rows, this.watched] = [[], []];
  }

  #rewrite(): void {
    const hasSteps = this.rows.some(({ step }) => step !== "refusal");
    const latest = this.watched.findLast(({ row }) => row.step === "refusal");
    for (const own of this.watched) {
      // With no login between them, refusals may be of different users.
      const { plain, row } = hasSteps ? latest ?? own : own;
      const refusal = row.step === "refusal" ? row : undefined;
      const why = explainLogin(this.rows, refusal, this.issue);
      const offersLogin = hasSteps || challengeIn(row).includes("resource_metadata=");
      const isProbe = plain.id === "OAUTH_PROBE_MISLEADS" && this.rows.every(({ failure }) => failure);
      const told = isProbe ? undefined : why;
      const fault = told?.rows.find(({ timed }) => timed.row.fault)?.timed.row.fault;
      Object.assign(own.finding, {
        id: told?.id ?? plain.id,
        detail: [plain.detail, told?.detail, fault && `The lab's fault ${fault} was set.`].filter(Boolean)
          .join(" "),
        fix: told ? told.fix : plain.fix,
        places: [...own.plain.places, ...plain.places, ...told?.rows.map(({ place }) => place) ?? []],
        login: told ? told.state : offersLogin ? "begun" : undefined,
      });
    }
  }
}

/** Follows OAuth logins, so that a refusal is blamed on the step that failed, or on nothing. */
export class Logins {
  /** Newest last. */
  #all: Login[] = [];

  /** A finding for a refused request, which changes with what the client does about it. */
  refused(timed: TimedRow, plain: Finding): Finding {
    const login = this.#of(timed) ??
      this.#all.findLast(({ server, scope }) => server === undefined && scope === timed.row.scope) ??
      new Login(timed.row.scope);
    [login.server, login.agent] = [serverOf(timed.row), agentOf(timed)];
    this.#add(login, loginRowOf("refusal", timed));
    return login.watch(plain);
  }

  answered(timed: TimedRow): void {
    if (this.#all.length === 0 || !hasCredentials(timed.row.request?.headers)) return;
    if ((timed.row.response?.status ?? 500) >= 300) return;
    const first = this.#all.findLast(({ server, scope }) =>
      server === undefined && scope === timed.row.scope
    );
    const login = this.#of(timed) ?? first;
    if (!login) return;
    [login.server, login.agent] = [serverOf(timed.row), agentOf(timed)];
    login.succeed(timed);
  }

  /** Gives a finding where the step failed and no refused request stands for it. */
  step(step: LoginStep, timed: TimedRow): Finding | undefined {
    const row = loginRowOf(step, timed);
    const url = timed.row.request?.url ?? "";
    const about = serverAt(asString(row.sent.resource) ?? url.replace(/\/\.well-known\/[\w-]+/, ""));
    const fit = (login: Login): number =>
      Number(login.server === about || (!!timed.row.server && login.server === timed.row.server)) * 4 +
      Number(login.origins.has(originOf(url))) * 2 +
      Number(login.watched.length > 0 && !(timed.start - login.last > LOGIN_MS));
    const best = this.#all.filter((login) => login.scope === timed.row.scope && fit(login) > 0)
      .sort((a, b) => fit(a) - fit(b)).at(-1);
    const login = best ?? new Login(timed.row.scope);
    this.#add(login, row);
    if (!row.failure || isDiscovery(row) || login.watched.length > 0) return;
    return login.watch({ id: "AUTH_REFUSED", detail: "", places: [timed.place] });
  }

  #of(timed: TimedRow): Login | undefined {
    const [own, ownAgent] = [serverOf(timed.row), agentOf(timed)];
    return this.#all.find(({ scope, server, agent }) =>
      scope === timed.row.scope && server === own && agent === ownAgent
    );
  }

  #add(login: Login, row: LoginRow): void {
    this.#all = [...this.#all.filter((other) => other !== login).slice(-200), login];
    login.add(row);
  }
}

function agentOf({ row }: TimedRow): string | undefined {
  return row.request?.headers?.["user-agent"];
}

function originOf(url: unknown): string | undefined {
  return URL.parse(asString(url) ?? "")?.origin;
}
