import type { Advice, Hint } from "../../base/advice.ts";
import { parseCaptured, sseData } from "../../base/captured.ts";
import { withoutKey } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, asString } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import { networkFault } from "../../mcp/client/http-faults.ts";
import { BodyError, type WholeResponse } from "./fetch-whole.ts";

interface ModelErrorDetails {
  hint?: Hint;
  /** Why asking again is of no use, where the endpoint says so. */
  final?: "no_quota" | "no_retry";
  /** How long a busy endpoint asks to be left alone. */
  retryAfterMs?: number;
}

/** No usable reply came. The message names the endpoint and says what to check. */
export class ModelError extends UserError {
  override name = "ModelError";

  constructor(
    readonly kind: "unreachable" | "timeout" | "refused" | "reply",
    message: string,
    readonly status?: number,
    readonly details: ModelErrorDetails = {},
  ) {
    super(message, details);
  }
}

const CHECK_LOG = "Check the model server's log.";

const NO_QUOTA =
  "The quota is used up (insufficient_quota), so waiting will not help. Check the account's billing.";

const HINTS: Record<number, Hint> = {
  401: (advice) => advice.checkKey,
  403: "Check the key's rights, and which hosts the endpoint allows.",
  404: (advice) => advice.checkName,
  405: (advice) => advice.checkPath,
  413: "Offer fewer tools, or send a shorter history.",
  429: "Check the quota, or try again later.",
};

/** Why no whole response came. `timeoutMs` is given where the time ran out. */
export function explainSilence(label: string, error: unknown, timeoutMs?: number): ModelError {
  if (timeoutMs !== undefined) {
    const what = `Timed out: ${label} did not finish its reply within ${timeoutMs / 1000} s.`;
    const hint: Hint = (advice) => `Check the model server's log${advice.moreTime}.`;
    return new ModelError("timeout", what, undefined, { hint });
  }
  if (error instanceof BodyError) return new ModelError("reply", `${label} ${error.message}. ${CHECK_LOG}`);
  return new ModelError("unreachable", networkFault(label, error).message);
}

/** The error in a body, or in an event of its stream. */
export function statedError(text: string): unknown {
  if (!text.includes('"error"')) return undefined;
  return [text, ...sseData(text)].map((piece) => asObject(parseCaptured(piece)))
    .map((event) => event.error ?? (event.type === "error" ? event : asObject(event.response).error))
    .find(Boolean);
}

/** Why a response is no reply. `replySign` shows in any reply of the API that was spoken. */
export function explainResponse(
  label: string,
  response: WholeResponse,
  apiKey?: string,
  replySign?: RegExp,
): ModelError {
  // An endpoint may echo the key that it refuses.
  const shown = (text: string): string => oneLine(withoutKey(text, apiKey), 500).trim();
  const { status, text } = response;
  const body = asObject(parseCaptured(text));
  const stated = statedError(text);
  if (status >= 300 || stated) {
    const said = shown(messageOf(stated ?? body.message ?? body.detail) ?? describeBody(text));
    const how = status >= 300 ? `HTTP ${status}` : "an error";
    const { code, type } = asObject(stated);
    const noQuota = [code, type].includes("insufficient_quota");
    const noRetry = response.headers.get("x-should-retry") === "false" ? "no_retry" : undefined;
    return new ModelError("refused", `${label} answered with ${how} (${said}).`, status, {
      hint: noQuota ? NO_QUOTA : statusHint(response),
      final: noQuota ? "no_quota" : noRetry,
      retryAfterMs: [429, 503].includes(status) ? retryAfterMs(response.headers) : undefined,
    });
  }
  const hint: Hint = (advice) => misfit(text, advice, replySign);
  return new ModelError("reply", `${label} answered with ${shown(describeBody(text))}.`, undefined, { hint });
}

function messageOf(error: unknown): string | undefined {
  if (error === undefined) return;
  return asString(error) ?? asString(asObject(error).message) ?? quote(error, 2000);
}

function describeBody(text: string): string {
  if (text.trim() === "") return "an empty body";
  return /^\s*</.test(text) ? "an HTML page" : text;
}

function statusHint({ status, headers }: WholeResponse): Hint {
  const location = headers.get("location")?.replace(/\?.*/s, "");
  if (status < 400 && location) {
    return `It redirects to ${oneLine(location, 200)}. If that is right, give that URL.`;
  }
  const isBadRequest = status >= 400 && status < 500;
  return HINTS[status] ?? (isBadRequest ? (advice) => advice.keepRequest : CHECK_LOG);
}

function misfit(text: string, advice: Advice, replySign?: RegExp): string {
  if (/^data:/m.test(text)) return `That is not a well-formed reply to this request. ${CHECK_LOG}`;
  return replySign?.test(text) ? advice.noStream : advice.checkApi;
}

/** Seconds or a date, or OpenAI's header in milliseconds. */
export function retryAfterMs(headers: Headers, now: number = Date.now()): number | undefined {
  const [exact, stated] = [headers.get("retry-after-ms") ?? "", headers.get("retry-after") ?? ""];
  const isNumber = /^\d+(\.\d+)?$/;
  if (isNumber.test(exact)) return Number(exact);
  if (isNumber.test(stated)) return Number(stated) * 1000;
  const date = /GMT$/.test(stated) ? Date.parse(stated) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
