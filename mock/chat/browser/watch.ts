import type { Page } from "playwright-core";
import { UserError } from "../../../base/errors.ts";
import { sleep } from "../../../base/sleep.ts";
import { within } from "../../../mcp/client/link.ts";
import type { PageRules } from "../../../clients/client.ts";

/** What a client's page shows at one moment. */
export interface View {
  login: boolean;
  /** The text in the message box, or null where there is no box. */
  draft: string | null;
  busy: boolean;
  replies: number;
  /** The text of the last reply. */
  reply: string;
  notices: string[];
}

const BLANK: View = { login: false, draft: null, busy: false, replies: 0, reply: "", notices: [] };
const POLL_MS = 100;
const LOOK_MS = 5000;
const MAX_NOTICES = 10;

/** Follows a page through its changes and navigations. */
export class PageWatch {
  view = BLANK;
  /** Notices fade, so each is kept as it is seen. */
  readonly notices = new Set<string>();

  constructor(private readonly page: Page, private readonly rules: PageRules) {}

  /** Whether the check came true in time. It is also told for how long the view has stayed the same. */
  async until(check: (view: View, stillMs: number) => boolean, timeoutMs: number): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    let changedAt = performance.now();
    do {
      const view = await this.#look();
      if (JSON.stringify(view) !== JSON.stringify(this.view)) changedAt = performance.now();
      this.view = view ?? this.view;
      for (const notice of this.view.notices) if (this.notices.size < MAX_NOTICES) this.notices.add(notice);
      if (view && check(view, performance.now() - changedAt)) return true;
      await sleep(POLL_MS);
    } while (performance.now() < deadline);
    return false;
  }

  assertOpen(): void {
    if (this.page.isClosed()) throw new UserError("The browser was closed before the turn ended.");
  }

  /** A page cannot be read while it is being replaced, or while a script holds it. */
  async #look(): Promise<View | undefined> {
    this.assertOpen();
    return await within(LOOK_MS, this.page.evaluate(readPage, this.rules).catch(() => undefined));
  }
}

/** The little of the DOM that `readPage` uses. Deno's types have none of it. */
interface PageElement {
  innerText: string;
  value?: string;
  style: { display: string };
  checkVisibility(options: { visibilityProperty: boolean }): boolean;
  querySelectorAll(selector: string): Iterable<PageElement>;
}
declare const document: PageElement;

/** Runs inside the page, so it can use nothing else of this file. */
function readPage(rules: PageRules): View {
  const shown = (selector: string): PageElement[] =>
    [...document.querySelectorAll(selector)].filter((one) =>
      one.checkVisibility({ visibilityProperty: true })
    );

  function withoutAsides(reply: PageElement): string {
    const asides = [...reply.querySelectorAll(rules.asides)].map(({ style }) => ({
      style,
      was: style.display,
    }));
    for (const { style } of asides) style.display = "none";
    const text = reply.innerText;
    for (const { style, was } of asides) style.display = was;
    return text.trim();
  }

  const [composer] = shown(rules.composer);
  const replies = shown(rules.reply);
  return {
    login: shown(rules.login.password).length > 0,
    draft: composer ? (composer.value ?? composer.innerText).trim() : null,
    busy: shown(rules.busy).length > 0,
    replies: replies.length,
    reply: replies.length > 0 ? withoutAsides(replies.at(-1)!) : "",
    notices: shown(rules.notices).map(({ innerText }) => innerText.trim().slice(0, 300)).filter(Boolean),
  };
}
