import type { Locator, Page } from "playwright-core";
import { UserError } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { PageRules } from "../../../clients/client.ts";
import { causeOf } from "./launch.ts";
import { PageWatch, type View } from "./watch.ts";

export interface Drive {
  rules: PageRules;
  url: URL;
  prompt: string;
  account?: { email: string; password: string };
  /** Text that the reply must hold. */
  expect?: string;
  timeoutMs: number;
}

export interface Failure {
  id: "AUTH_BLOCKED" | "SELECTOR_MISS" | "SEND_NOT_CLICKED" | "TIMEOUT" | "UI_NO_RESULT";
  detail: string;
}

export interface Seen {
  failure?: Failure;
  /** Null where no reply to this prompt appeared. */
  reply: string | null;
  notices: string[];
}

/** Only the reply waits on a model, so the steps before it need less patience. */
const MAX_STEP_MS = 45_000;
/** How long a page must stay the same to count as finished. Bad news gets longer, in case more is coming. */
const STILL_MS = { good: 700, bad: 3000 };

/** Logs in if the page asks, types the prompt, sends it and waits for the reply. */
export async function drive(page: Page, task: Drive): Promise<Seen> {
  const watch = new PageWatch(page, task.rules);
  const stepMs = Math.min(task.timeoutMs, MAX_STEP_MS);
  page.setDefaultTimeout(stepMs);
  const seen = (failure?: Failure, reply: string | null = null): Seen => {
    // A step that failed because the browser went away says nothing of the client.
    if (failure) watch.assertOpen();
    return { failure, reply, notices: [...watch.notices] };
  };

  const blocked = await enter(page, watch, task, stepMs);
  if (blocked) return seen(blocked);
  // A page shows its message box before it has loaded the chat's history and chosen its tools.
  await watch.until((_, stillMs) => stillMs >= STILL_MS.good, Math.min(stepMs, STILL_MS.bad));
  const earlier = watch.view.replies;
  const failure = await send(page, watch, task, stepMs) ?? await awaitReply(watch, task, earlier);
  return seen(failure, watch.view.replies > earlier ? watch.view.reply : null);
}

async function enter(
  page: Page,
  watch: PageWatch,
  task: Drive,
  stepMs: number,
): Promise<Failure | undefined> {
  const response = await page.goto(task.url.href, { waitUntil: "commit" }).catch((error) => {
    throw new UserError(`Cannot open ${task.url.origin}: ${causeOf(error).replace(/ at http\S+$/, "")}.`);
  });
  const status = response?.status() ?? 200;
  const refused = (stillMs: number): boolean => status >= 400 && stillMs >= STILL_MS.bad;
  await watch.until((view, stillMs) => view.login || view.draft !== null || refused(stillMs), stepMs);
  if (watch.view.login) {
    const detail = await logIn(page, watch, task, stepMs);
    if (detail) return { id: "AUTH_BLOCKED", detail };
  }
  if (watch.view.draft !== null) return;
  if (status === 401 || status === 403) return { id: "AUTH_BLOCKED", detail: `The page got HTTP ${status}.` };
  const aside = status >= 400 ? ` It got HTTP ${status}.` : "";
  return { id: "SELECTOR_MISS", detail: `The page shows no message box (${task.rules.composer}).${aside}` };
}

/** Why the login failed, if it did. */
async function logIn(page: Page, watch: PageWatch, task: Drive, stepMs: number): Promise<string | undefined> {
  const { account, rules: { login }, url } = task;
  if (!account) return "The page asks for a login. Give --email and --password.";
  const { hostname } = new URL(page.url());
  if (hostname !== url.hostname) {
    return `The login form is on another host, ${hostname}, so it was not filled in.`;
  }
  try {
    await visible(page, login.email).fill(account.email);
    await visible(page, login.password).fill(account.password);
    await visible(page, login.submit).click({ noWaitAfter: true });
  } catch (error) {
    return `The login form could not be used: ${causeOf(error)}.`;
  }
  await watch.until((view, stillMs) => view.login ? complains(view, stillMs) : view.draft !== null, stepMs);
  if (watch.view.login) return "The login form is still there after the email and password were sent.";
}

async function send(page: Page, watch: PageWatch, task: Drive, stepMs: number): Promise<Failure | undefined> {
  const { rules, prompt } = task;
  const unsent = (detail: string): Failure => ({ id: "SEND_NOT_CLICKED", detail });
  // A plain form keeps its text until the next page comes, with the reply in it.
  let submitted = false;
  page.on(
    "request",
    (request) => submitted ||= request.isNavigationRequest() && !request.frame().parentFrame(),
  );
  if (rules.dismiss) await page.addLocatorHandler(visible(page, rules.dismiss), (button) => button.click());
  const earlier = watch.view.replies;
  try {
    await visible(page, rules.composer).fill(prompt);
  } catch (error) {
    return unsent(`The message box (${rules.composer}) took no text: ${causeOf(error)}.`);
  }
  try {
    await visible(page, rules.send).click({ noWaitAfter: true });
  } catch (error) {
    return unsent(`The send button (${rules.send}) is missing, disabled or covered: ${causeOf(error)}.`);
  }
  const left = (view: View): boolean => submitted || !view.draft || view.busy || view.replies > earlier;
  await watch.until((view, stillMs) => left(view) || complains(view, stillMs), stepMs);
  if (!left(watch.view)) return unsent("Send was clicked, and the message is still in the box.");
}

async function awaitReply(watch: PageWatch, task: Drive, earlier: number): Promise<Failure | undefined> {
  const { expect, timeoutMs } = task;
  const isWhole = (view: View): boolean => view.replies > earlier && !view.busy;
  const isGood = ({ reply }: View): boolean => reply !== "" && plain(reply).includes(plain(expect ?? ""));
  await watch.until(
    (view, stillMs) => isWhole(view) && stillMs >= (isGood(view) ? STILL_MS.good : STILL_MS.bad),
    timeoutMs,
  );
  const { view } = watch;
  if (!isWhole(view)) {
    const what = view.replies > earlier ? "The reply was still being written" : "The page showed no reply";
    return { id: "TIMEOUT", detail: `${what} after ${timeoutMs / 1000} s.` };
  }
  if (isGood(view)) return;
  const detail = view.reply === ""
    ? "The reply on the page is empty."
    : `The reply does not hold ${quote(expect)}.`;
  return { id: "UI_NO_RESULT", detail };
}

function complains({ notices }: View, stillMs: number): boolean {
  return notices.length > 0 && stillMs >= STILL_MS.bad;
}

function visible(page: Page, selector: string): Locator {
  return page.locator(selector).filter({ visible: true }).first();
}

function plain(text: string): string {
  return text.normalize().toLowerCase().replace(/\s+/g, " ").trim();
}
