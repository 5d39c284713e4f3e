import { join } from "node:path";
import type { Page } from "playwright-core";
import { clip, quote } from "../../../base/text.ts";
import { preciseNow } from "../../../mcp/exchange.ts";
import { clientNamed } from "../../../clients/clients.ts";
import { roundMs, type Row, timestamp } from "../../../trace/row.ts";
import { type Drive, drive, type Failure } from "./drive.ts";
import { causeOf } from "./launch.ts";

export interface PageVisit extends Omit<Drive, "rules"> {
  client: string;
  /** The folder for the screenshot of a failure. */
  screenshots: string;
  warn(message: string): void;
}

export interface Observation extends Row {
  meta: {
    client: string;
    prompt?: string;
    expect?: string;
    antipattern_id: Failure["id"] | null;
    detail: string;
    page_url: string;
    reply: string | null;
    notices: string[];
    screenshot: string | null;
  };
}

const MAX_REPLY_LENGTH = 20_000;
const SCREENSHOT_MS = 15_000;

/** Runs one turn in a client's page, and gives the row that says what the page showed. */
export async function observe(page: Page, visit: PageVisit): Promise<Observation> {
  const { client, prompt, expect } = visit;
  const rules = clientNamed(client, "page").page;
  const startedAt = preciseNow();
  const { failure, reply, notices } = await drive(page, { ...visit, rules });
  const durationMs = preciseNow() - startedAt;
  const said = failure && notices.length > 0 ? ` The page says ${quote(notices.join(" / "), 300)}.` : "";
  const detail = (failure?.detail ?? `The reply ${expect ? `holds ${quote(expect)}` : "is on the page"}.`) +
    said;
  return {
    v: 1,
    at: timestamp(startedAt),
    event: "observation",
    outcome: failure ? "error" : "success",
    duration_ms: roundMs(durationMs),
    error: failure && `${failure.id}: ${detail}`,
    chat_id: rules.chatPath.exec(new URL(page.url()).pathname)?.[1],
    meta: {
      client,
      prompt,
      expect,
      antipattern_id: failure?.id ?? null,
      detail,
      page_url: page.url(),
      reply: reply && clip(reply, MAX_REPLY_LENGTH),
      notices,
      screenshot: failure ? await saveScreenshot(page, visit, startedAt) : null,
    },
  };
}

async function saveScreenshot(page: Page, visit: PageVisit, startedAt: number): Promise<string | null> {
  const path = join(visit.screenshots, `${visit.client}-${timestamp(startedAt).replace(/[-:.]/g, "")}.png`);
  try {
    await page.screenshot({ path, timeout: SCREENSHOT_MS });
    return path;
  } catch (error) {
    visit.warn(`Cannot save a screenshot: ${causeOf(error)}.`);
    return null;
  }
}
