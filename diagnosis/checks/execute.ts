import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { resultText } from "../../trace/mcp-messages.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { cite, type Finding, isOrdinaryLogin } from "../finding.ts";
import type { ListedTool } from "../signs/names.ts";
import { refusalOf } from "../turns/refusals.ts";
import { placesOf, type Sent } from "../turns/turn.ts";
import { misfitsOf } from "./arguments.ts";
import { succeeded } from "./tracked-call.ts";
import { secondsOf } from "../turns/timed-row.ts";
import { causeOnConnection, heldBack } from "./unanswered.ts";
import { fixForError, garbled, saysUnknownTool } from "./tool-errors.ts";
import { taskFailure, taskRequired } from "./task.ts";

/**
 * Whether the server answered a call in time, validly and without error. `sent` are the tries of one call, and
 * `inTime` is false where the client had moved on before the last was answered.
 */
export async function checkExecution(
  sent: Sent[],
  listed: ListedTool | undefined,
  inTime = true,
): Promise<Finding[]> {
  const good = sent.findLast(succeeded);
  const failures = sent.filter((one) => !succeeded(one)).map((one) => failureOf(one, listed));
  const places = sent.flatMap(placesOf);
  if (!good) return [{ ...failures.at(-1)!, places: [...places, ...failures.at(-1)!.places] }];
  const unread = heldBack(good) ?? (inTime ? garbled(good) : undefined);
  if (unread) return [unread];
  const overcome = failures.filter((failure) => failure.id !== "INPUT_NOT_GIVEN" && !isOrdinaryLogin(failure))
    .slice(0, 1).map((failure) => ({
      ...failure,
      coped: true,
    }));
  const { tool } = good.row;
  if (!inTime) {
    return [{
      id: "TOOL_TIMEOUT",
      detail: `${tool} answered after ${
        secondsOf(good)
      }, when the client had already gone back to the model.`,
      places,
    }];
  }
  const fault = isObject(good.reply?.result) ? await invalidity(good.reply.result, listed) : undefined;
  return [
    ...overcome,
    ...fault ? [{ id: fault[0], detail: `The result of ${tool} ${fault[1]}`, places: [good.place] }] : [],
  ];
}

function failureOf(sent: Sent, listed: ListedTool | undefined): Finding {
  const { row, reply, place } = sent;
  const cause = taskFailure(sent) ?? taskRequired(sent, listed) ?? causeOnConnection(sent) ??
    refusalOf(sent) ?? garbled(sent);
  if (cause) return cause;
  const found = (id: AntipatternId, what: string): Finding => ({
    id,
    detail: `${row.tool} ${what}`,
    places: [place],
  });
  const status = row.response?.status ?? 200;
  const result = asObject(reply?.result);
  const said = cite(row.error ?? resultText(result), 300);
  if (sent.pending) return found("TOOL_TIMEOUT", "had not answered when the capture ended.");
  // A client that cannot read a reply goes on waiting, and cancels in the end.
  const isBroken = row.cut === "server_closed" ||
    /"result"|"jsonrpc"[^\n]*[^}\s]\s*$/.test(row.response?.body ?? "");
  if (!isBroken && (row.cut === "client_closed" || row.cut === "cancelled" || (sent.cancelled && !reply))) {
    return found("TOOL_TIMEOUT", `had not answered when the client gave up, after ${secondsOf(sent)}.`);
  }
  if (status === 408 || status === 504) {
    return found("TOOL_TIMEOUT", `got HTTP ${status} after ${secondsOf(sent)}.`);
  }
  if (status > 400) {
    const wait = row.response?.headers?.["retry-after"];
    return found(
      "SERVER_HTTP_ERROR",
      `got HTTP ${status}${wait ? `, with Retry-After ${cite(wait)}` : ""}: ${said}.`,
    );
  }
  if (result.resultType === "input_required") {
    return found("INPUT_NOT_GIVEN", "asked for input, and the call was not repeated with it.");
  }
  if (listed && saysUnknownTool(sent)) {
    return found("STALE_TOOL_LIST", `was listed, and the server now says ${said}.`);
  }
  if (reply?.error || result.isError === true || !row.request || status === 400) {
    return { ...found("MCP_ERROR", `failed: ${said}.`), fix: fixForError(sent) };
  }
  if (reply) return found("RESULT_MALFORMED", `gave ${quote(reply.result)} as its result.`);
  const body = row.response?.body?.trim();
  return found(
    "REPLY_BROKEN",
    `got no whole reply: ${said}.${body ? ` The response ends ${cite(body.slice(-60))}.` : ""}`,
  );
}

async function invalidity(
  result: JsonObject,
  listed: ListedTool | undefined,
): Promise<[AntipatternId, string] | undefined> {
  const { content, structuredContent } = result;
  const isBlock = (block: unknown): boolean => {
    const { type, text } = asObject(block);
    return typeof type === "string" && (type !== "text" || typeof text === "string");
  };
  if (
    content === undefined
      ? structuredContent === undefined
      : !Array.isArray(content) || !content.every(isBlock)
  ) {
    return ["RESULT_MALFORMED", `has no list of content blocks: ${quote(result, 160)}.`];
  }
  if (!isObject(listed?.outputSchema)) return;
  if (structuredContent == null) {
    return ["OUTPUT_SCHEMA_UNMET", "has no structuredContent, though the tool declares an outputSchema."];
  }
  const [misfit] = JSON.stringify(structuredContent).includes("[REDACTED]")
    ? []
    : await misfitsOf(listed.outputSchema, structuredContent);
  return misfit && ["OUTPUT_SCHEMA_UNMET", `does not fit its outputSchema: ${misfit.message}`];
}
