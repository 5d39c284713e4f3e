import type { State } from "../../store/store.ts";
import { readHistory } from "./chat/history.ts";
import { readTrial } from "./home/trial.ts";
import { trialPath } from "./lab.ts";
import { baseOf, type PageLink } from "./shell.ts";

/** The page on which the turn with these rows was made, while the lab keeps it. Other clients' chats have none. */
export async function backLink(
  state: State,
  scope: string,
  chatId: string,
  rows: number[],
): Promise<PageLink | undefined> {
  const history = await readHistory(state, scope, chatId);
  if (history?.turns.length) {
    const row = history.turns.find(({ row }) => row !== undefined && rows.includes(row))?.row;
    return { label: "Open the chat", href: `${baseOf(scope)}/c/${chatId}${row ? `#turn-${row}` : ""}` };
  }
  return await readTrial(state, scope, chatId) && { label: "Open the call", href: trialPath(scope, chatId) };
}
