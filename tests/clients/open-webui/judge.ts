import { systemPrompt } from "../../../clients/config.ts";
import { openWebUi } from "../../../clients/open-webui.ts";
import { summary } from "../summary.ts";
import MEASURED from "./measured.json" with { type: "json" };

/** Judged from the page, and never from the wires. */
export function behaviourOf({ meta: { reply, notices } }, { proof }) {
  if (proof.every((text) => reply?.includes(text))) return "recovers";
  return notices.length > 0 || /\b(error|failed)\b/i.test(reply ?? "") ? "reports" : "fails silently";
}

export function* problemsOf({ name, stage, earlier }, behaviour, seen, turns) {
  const measured = MEASURED[name];
  if (!measured) return yield "measured.json lacks this case.";
  if (behaviour !== measured.behaviour) yield `It should be: ${measured.behaviour}.`;
  if (turns.length !== (earlier ? 2 : 1)) return yield `why found ${turns.length} turns.`;
  const turn = turns.at(-1);
  if (turn.chat_id !== (seen.chat_id ?? null)) yield `why lost the chat id, and gave ${turn.chat_id}.`;
  if (summary(turn) !== measured.why) yield `why should say: ${measured.why}.`;
  if (behaviour !== "recovers") {
    if (turn.verdict !== "ANTIPATTERN" || turn.stage !== stage) yield `why should name ${stage}.`;
  } else if (turn.verdict !== "PASS") yield "why should pass the turn.";
  else if (stage === null && turn.warnings.length > 0) yield "why should not warn.";
  else if (stage !== null && !turn.warnings.some((warning) => warning.stage === stage)) {
    yield `why should warn at ${stage}.`;
  }
}

/** Whether the settings of `config` took effect, and the prompt arrived as it was typed. */
export function* wiringProblemsOf({ stage, prompt, promptBased }, seen, rows) {
  if (stage !== null) return;
  const asks = rows.filter(({ event }) => event === "chat.completions");
  const calls = rows.filter(({ event }) => event === "tools/call");
  const sent = (text) => asks.some(({ request }) => request.body.includes(JSON.stringify(text).slice(1, -1)));
  if (![...asks, ...calls].every(({ chat_id }) => chat_id === seen.chat_id)) {
    yield "A row lacks the page's chat id.";
  }
  if (!sent(systemPrompt(openWebUi, promptBased))) yield "The system prompt never reached the model.";
  if (!sent(prompt)) yield "The prompt was changed on its way.";
  if (asks.some(({ tool_names }) => tool_names?.length > 0) === promptBased) {
    yield "The mode is the wrong one.";
  }
}
