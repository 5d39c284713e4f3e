import { html } from "hono/html";
import { mintId } from "../../base/ids.ts";
import type { State } from "../../store/store.ts";
import type { Html } from "./shell.ts";

/** A form that was sent without the token. After sign-in it is shown again, and never sent by itself. */
export interface Draft {
  id: string;
  fields: [name: string, text: string][];
}

export const DRAFT_QUERY = "draft";

/** Anyone can leave a draft, so they all share one value of bounded size. */
const KEY = "pages:drafts";
const MAX_DRAFTS = 20;
const MAX_LENGTH = 2 ** 20;
const KEPT_MS = 60 * 60 * 1000;

export async function keepDraft(state: State, form: Map<string, string>): Promise<string> {
  const draft = { id: mintId(""), fields: [...form] };
  await state.update<Draft[]>(KEY, (drafts = []) => {
    const kept = [...drafts, draft].slice(-MAX_DRAFTS);
    while (kept.length > 1 && JSON.stringify(kept).length > MAX_LENGTH) kept.shift();
    return kept;
  }, KEPT_MS);
  return draft.id;
}

export async function readDraft(state: State, id: string | undefined): Promise<Draft | undefined> {
  return id ? (await state.get<Draft[]>(KEY))?.find((draft) => draft.id === id) : undefined;
}

export async function forgetDraft(state: State, id: string | undefined): Promise<void> {
  if (id) await state.update<Draft[]>(KEY, (drafts = []) => drafts.filter((one) => one.id !== id), KEPT_MS);
}

export function draftNotice(button: string): Html {
  return html`<p class="notice" role="alert">You had to sign in, so this was not sent. Press ${button} to send it.</p>`;
}
