// One anti-pattern can have several causes. These tell them apart by the rest of the turn.
import { type AntipatternId, ANTIPATTERNS } from "../catalog/antipatterns.ts";
import type { TrackedCall } from "../checks/tracked-call.ts";
import type { Finding } from "../finding.ts";
import { secondsOf, SLACK_MS } from "../turns/timed-row.ts";
import type { Turn } from "../turns/turn.ts";

export interface Advice {
  /** In place of the catalog's. */
  fix?: string;
  /** The ids whose setting applies, best first, in place of the finding's own. */
  settings?: AntipatternId[];
}

type Adviser = (cause: Finding, turn: Turn, tracked: TrackedCall | undefined) => Advice;

export const BY_CIRCUMSTANCES: Partial<Record<AntipatternId, Adviser>> = {
  // A check that knows why the credentials failed has said what to do.
  AUTH_REFUSED: ({ fix }) => fix ? { settings: [] } : {},
  HANDSHAKE_FAILED: slowStart,
  LIST_FAILED: slowStart,
  MODEL_UNREACHABLE: ({ step }) => step?.exchange.row.cut === "client_closed" ? {} : { settings: [] },
  CALL_AS_TEXT(cause) {
    const parser = parserFor(cause);
    return parser ? { fix: `${ANTIPATTERNS.CALL_AS_TEXT.fix} The parser is often named ${parser}.` } : {};
  },
  MCP_NOT_CALLED: (_cause, _turn, tracked) =>
    tracked?.message
      ? {
        fix: "The client answered the call itself. Act on what it told the model, and read its log.",
        settings: [],
      }
      : { settings: ["MCP_NOT_CALLED", "APPROVAL_DENIED"] },
  // A client's setting does not reach a call that the provider makes.
  APPROVAL_DENIED: (_cause, _turn, tracked) => tracked ? {} : { settings: [] },
  TOOL_TIMEOUT: timeout,
  // A limit on rounds may be as low as one.
  NO_FOLLOW_UP: (_cause, { steps }) => ({
    settings: steps.length > 1 ? ["CALL_LOOP"] : ["NO_FOLLOW_UP", "CALL_LOOP"],
  }),
  EMPTY_ANSWER(_cause, { steps }) {
    if (steps.at(-1)?.exchange.round.reply?.finish === "length") {
      return {
        fix: "Raise the limit on output tokens, which reasoning also uses up.",
        settings: ["ANSWER_CUT_OFF"],
      };
    }
    return steps.length > 1
      ? {}
      : { fix: "Have the client ask again after an empty reply, or use another model." };
  },
  CALL_LOOP(_cause, { steps }) {
    const { toolChoice } = steps.findLast(({ calls }) => calls.length > 0)!.exchange.round;
    if (toolChoice === "auto" || toolChoice === "none") return {};
    return {
      fix:
        "Stop forcing tool_choice after the first round. If the answer is to come through an output tool, tell the model to call that once it has the result.",
    };
  },
};

function slowStart({ waited }: Finding): Advice {
  if (waited === undefined) return { settings: ["MCP_UNREACHABLE"] };
  const gaveUp = waited ? `The client gave up after ${secondsOf({ start: 0, end: waited })}. ` : "";
  return {
    fix:
      `${gaveUp}Have the client wait longer for the server to start, or find in the server's log why it is slow.`,
    settings: ["TOOLS_TOO_LATE"],
  };
}

function timeout({ call }: Finding, { steps, strays }: Turn): Advice {
  const sent = call?.sent.at(-1) ?? strays.at(-1);
  if (!sent) return {};
  const status = sent.row.response?.status;
  if (status === 408 || status === 504) {
    return {
      fix: `The server or a gateway before it gave up after ${
        secondsOf(sent)
      }, and not the client. Raise that timeout, or have the tool stream its progress.`,
      settings: [],
    };
  }
  // A client that has given up may leave the request open, and go back to the model.
  const movedOn = steps.find(({ exchange }) => exchange.start > sent.start)?.exchange.start ?? Infinity;
  const ended = sent.connection.ended! > sent.start ? sent.connection.ended! : Infinity;
  const closed = sent.pending ? Infinity : sent.end;
  const end = Math.min(closed - movedOn > SLACK_MS ? movedOn : closed, ended);
  if (end === Infinity || !(end > sent.start)) return {};
  return {
    fix: `The client waited ${secondsOf({ start: sent.start, end })}. ${ANTIPATTERNS.TOOL_TIMEOUT.fix}`,
  };
}

export function parserFor({ step }: Finding): string | undefined {
  return step?.calls.find(({ written }) => written)?.written?.parser;
}
