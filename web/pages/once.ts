import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { html } from "hono/html";
import { mintId } from "../../base/ids.ts";
import type { State } from "../../store/store.ts";
import { script } from "./assets.ts";
import type { Html } from "./shell.ts";
import { waitingScript } from "./waiting.js";

export const ONCE_KEY = "once";
export const WAITING_SCRIPT = script("waiting", waitingScript);

const KEPT_MS = 60 * 60 * 1000;
/** The instance that took the first request may have died. */
const MAX_WAIT_MS = 120_000;
const POLL_MS = 100;

/** Makes a form's second click do nothing more. `waiting` is what its status line says meanwhile. */
export function onceField(waiting: string): Html {
  return html`<input type="hidden" name="${ONCE_KEY}" value="${
    mintId("")
  }" autocomplete="off" data-waiting="${waiting}">`;
}

/** A chat id that is the same each time that one form is sent with the same values. */
export function submissionId(target: string, form: Map<string, string>): string {
  if (!form.has(ONCE_KEY)) return mintId("chat_");
  return `chat_${createHash("sha256").update(JSON.stringify([target, ...form])).digest("hex").slice(0, 24)}`;
}

/** Only the first request with this id does the work. The others wait for it, on any instance. */
export async function runOnce(
  state: State,
  scope: string,
  id: string,
  work: () => Promise<unknown>,
): Promise<void> {
  const key = `mock:${scope}:once:${id}`;
  const mine = mintId("");
  for (let waited = 0; waited < MAX_WAIT_MS; waited += POLL_MS) {
    const owner = await state.get<string>(key) ||
      await state.update<string>(key, (first) => first || mine, MAX_WAIT_MS);
    if (owner === "done") return;
    if (owner !== mine) {
      await sleep(POLL_MS);
      continue;
    }
    let outcome = "";
    try {
      await work();
      outcome = "done";
      return;
    } finally {
      // Work that failed may be tried again.
      await state.update<string>(key, () => outcome, KEPT_MS);
    }
  }
}
