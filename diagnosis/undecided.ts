import { plural } from "../base/text.ts";
import { listOf } from "./finding.ts";
import type { Turn } from "./turns/turn.ts";

/** Why a turn cannot be judged, where the cause lies with the model's API and not with what was captured. */
export function undecidedBy({ steps, strays, hosted = [] }: Turn): [detail: string, fix: string] | undefined {
  const last = steps.at(-1)?.exchange;
  if (!last) return undefined;
  const beside = strays.length > 0 ? ` ${plural(strays.length, "MCP call")} beside it succeeded.` : "";
  if (last.arriving) {
    const seen = `Row ${last.place.position} has only the start of ${last.unread}`;
    return last.pending
      ? [
        `${seen}, which was still arriving. No end of that exchange was captured.`,
        "Run why again once it has ended. If it never does, see whether the client or a proxy stalls in sending its body.",
      ]
      : [
        `${seen}: the client hung up before it had sent the rest.`,
        "Unless the user cancelled, look in the client's log for a timeout or a crash.",
      ];
  }
  if (last.unread) {
    const unread = steps.filter(({ exchange }) => exchange.unread);
    const rows = listOf(unread.map(({ exchange }) => String(exchange.place.position)));
    const statuses = new Set(unread.map(({ exchange }) => exchange.row.response?.status ?? 0));
    const refusals = [...statuses].filter((status) => status >= 400);
    const refused = refusals.length > 0 ? ` It got HTTP ${refusals.join(", ")}.` : "";
    return [
      `Could not read ${last.unread}, in ${
        unread.length > 1 ? "rows" : "row"
      } ${rows}: the lab has no decoder for that model API.${refused}${beside}`,
      "Read the request with trace show, or point the client at an API that is read, such as the provider's OpenAI-compatible one.",
    ];
  }
  if (last.queued) {
    return [
      `The provider queued the reply in the background, and no fetch of its end was captured.${beside}`,
      "Keep capturing until the client has fetched the finished reply, or turn background mode off.",
    ];
  }
  const waiting = hosted.filter(({ kind, approved }) => kind === "approval" && approved === undefined);
  if (waiting.length > 0) {
    return [
      `The provider asked whether it may call ${
        listOf(waiting.map(({ name }) => name))
      }, and no answer was captured.`,
      "Have the client answer the approval request in its next request, or turn approval off for that tool.",
    ];
  }
  if (last.round.reply?.finish !== "paused") return undefined;
  return [
    "The provider paused its reply, and no request that goes on with it was captured.",
    "Have the client send the paused reply back as it is, so that the model can finish.",
  ];
}
