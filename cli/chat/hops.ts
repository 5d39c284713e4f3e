import { spelled } from "../../base/json.ts";
import { oneLine, plural, printable, quote } from "../../base/text.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import type { ChatClient } from "../../mock/chat/client.ts";
import type { ChatTurn, Hop } from "../../mock/chat/types.ts";

const WIDTH = 160;

/** What happened before the first request to the model. */
export function describeSetup(
  { tools, hidden, setup }: ChatClient,
  connections: Connection[],
  inProcess: boolean,
): string {
  const aside = hidden > 0 ? `, and ${hidden} not for the model (_meta.ui.visibility)` : "";
  return [
    line("chat", setup.chatId),
    ...connections.map(({ serverInfo, label, revision }) => {
      const name = oneLine(spelled(serverInfo.name ?? "a server"), 80);
      return line(
        "connect",
        `${name} ${inProcess ? "in this process" : `at ${label}`}, revision ${revision}`,
      );
    }),
    line("list", plural(tools.length, "tool") + aside),
  ].join("\n");
}

export function describeHop(hop: Hop, model: string): string {
  switch (hop.hop) {
    case "offer": {
      const renamed = hop.round > 1 ? [] : hop.renamed.map(([from, to]) => `${from} as ${to}`);
      const note = renamed.length > 0 ? ` (${oneLine(renamed.join(", "), WIDTH)})` : "";
      return line(
        "→ model",
        `${model}: ${plural(hop.messages, "message")}, ${plural(hop.tools, "tool")}${note}`,
      );
    }
    case "reply": {
      const aside = hop.calls > 0 && hop.text.trim() ? ` after ${quote(hop.text, WIDTH)}` : "";
      const what = hop.calls > 0 ? plural(hop.calls, "call") + aside : hop.text.trim() ? "text" : "no text";
      return line("← model", `${what}, finish_reason ${hop.finish ?? "missing"}${took(hop.ms)}`);
    }
    case "call":
      return line("→ tool", `${hop.tool} ${quote(hop.arguments, WIDTH)}  ${hop.id}`);
    case "result": {
      const { tool, outcome, content = "" } = hop.call;
      if (outcome === "unusable") return line("· tool", `${tool} was not called. The model is told why.`);
      // The finding that follows has the whole message.
      if (outcome === "failed") return line("← tool", `${tool} gave no result${took(hop.ms)}`);
      return line("← tool", `${tool} ${oneLine(content, WIDTH)}${took(hop.ms)}`);
    }
    case "finding":
      return line("✗", hop.finding.message);
  }
}

export function describeEnd({ calls, findings, answer }: ChatTurn): string {
  if (answer === null) return "\nThe turn ended without an answer.";
  const quiet = calls.length === 0 && findings.length === 0;
  return `${quiet ? `${line("·", "No tool was called.")}\n` : ""}\n${printable(answer)}`;
}

export function line(label: string, text: string): string {
  return label.padEnd(9) + printable(text).replaceAll("\n", `\n${" ".repeat(9)}`);
}

function took(ms = 0): string {
  return `  (${Math.round(ms)} ms)`;
}
