import { oneLine } from "../../base/text.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { cite, type Finding } from "../finding.ts";
import { fixForCopies, fixForRefusal } from "../fixes/endpoint-errors.ts";
import { providerOfModel } from "../../wires/providers/providers.ts";
import { socketWireNamed, wireNamed } from "../../wires/wires.ts";
import { checkTools } from "../../wires/providers/check.ts";
import type { Provider } from "../../wires/providers/providers.ts";
import { RECORDING_MISS } from "../signs/recording-miss.ts";
import type { ModelExchange } from "../turns/exchanges.ts";
import type { Step } from "../turns/turn.ts";
import { rejectionIn } from "./rejection.ts";

const PARSER_OFF =
  /enable-auto-tool-choice|tool-call-parser|--jinja|(?:not|n't) support(?:ed)?\W+(?:\w+ ){0,3}?(?:tools?|function)|(?:tools?|function)[ _-]?(?:use|call\w*|choice)?\W+(?:is |are )?(?:not |un)(?:supported|enabled|available)|no endpoints found that support tool/i;
const PARSER_FAILED =
  /tool_use_failed|failed_generation|malformed_function_call|failed to call a function|tool call validation|(?:pars|extract|decod)\w*\b.{0,40}(?:tool|function)[ _-]?call|(?:tool|function)[ _-]?call.{0,40}(?:pars|malformed|invalid json)|failed to parse (?:input at pos|(?:the )?(?:model|output))|model (?:produced|generated|output|returned)(?! the following error).{0,40}(?:invalid|malformed)|invalid diff|harmony/i;
const TOO_LONG =
  /context[ _-]?(?:length|window|size|limit)|(?:prompt|input|request|messages) (?:is |are )?too (?:long|large)|input tokens exceed|too many (?:input )?tokens|token (?:count|limit).{0,40}exceed|exceeds? .{0,30}tokens|maximum.{0,30}tokens|n_ctx/i;
const ABOUT_TOOLS = /\btool|function|schema|parameters/i;
const ABOUT_OTHER_FIELD =
  /^(?![^]*(?:\btool|function))[^]*(?:\b(?:temperature|top_[pk]|max_\w*tokens|response_format|\w+_penalty|reasoning_effort|stream_options)\b|['"`]stop['"`])/i;
const ABOUT_HISTORY = /\bmessages\b|tool_call_id|tool_use_id|tool_result|tool output|\binput\[/i;

/** The endpoint's refusal of a request, or its silence. */
export function checkEndpoint(step: Step, isFirst: boolean): Finding[] {
  const tried = step.tries.flatMap((exchange) => failureOf(exchange, step, isFirst) ?? []).slice(0, 1);
  const failure = failureOf(step.exchange, step, isFirst);
  return failure ? [failure] : tried.map((finding) => ({ ...finding, coped: true }));
}

function failureOf(exchange: ModelExchange, step: Step, isFirst: boolean): Finding | undefined {
  const { row, round: { reply, kind }, place } = exchange;
  const isSilent = !reply && !exchange.pending && !exchange.blind && kind === undefined;
  if (!reply?.error && !isSilent) return;
  const { status = row.response?.status, message = row.error, code = "", param = "" } = reply?.error ?? {};
  const said = `${code} ${param} ${message}`;
  const how = status !== undefined && status >= 300 ? `HTTP ${status}` : isSilent ? "no reply" : "an error";
  const what = kind === "session_refused" ? "session.update" : isFirst ? "The request" : "The follow-up";
  const found = (id: AntipatternId): Finding => ({
    id,
    detail: `${what} got ${how}: ${cite(message, 300)}.`,
    places: [place],
    fix: id === "MODEL_REFUSED" || id === "FOLLOW_UP_REFUSED" || id === "MODEL_UNREACHABLE"
      ? fixForRefusal(exchange, said, status)
      : undefined,
  });

  if (message?.includes(RECORDING_MISS)) {
    const why = message.slice(message.indexOf(RECORDING_MISS) + RECORDING_MISS.length);
    const id = isFirst ? "REQUEST_NOT_RECORDED" : "FOLLOW_UP_NOT_RECORDED";
    return {
      id,
      detail: `${what} is not in the recording that the lab replays. ${oneLine(why.trim(), 700)}`,
      places: [place],
    };
  }
  const rejection = rejectionIn(said);
  if (rejection) return found(rejection);
  if (step.tools.length > 0 && !PARSER_OFF.test(said) && PARSER_FAILED.test(said)) {
    return found("TOOL_PARSER_ERROR");
  }
  // A limit on the rate speaks of too many tokens too.
  if ((TOO_LONG.test(said) && status !== 429) || status === 413) {
    return found(isFirst ? "CONTEXT_OVERFLOW" : "RESULT_OVERFLOWS_CONTEXT");
  }
  if (!isFirst) return found("FOLLOW_UP_REFUSED");
  if (isSilent || row.cut === "unreachable") return found("MODEL_UNREACHABLE");
  if (PARSER_OFF.test(said)) return found("TOOL_PARSER_OFF");
  // An error in mid-stream comes after the tools were accepted.
  if (reply?.text || reply?.calls.length) return found("MODEL_STREAM_BROKEN");
  const mayBeTools = step.tools.length > 0 && !ABOUT_HISTORY.test(said) && !ABOUT_OTHER_FIELD.test(said) &&
    ![401, 403, 404, 429].includes(status ?? 0);
  if (!mayBeTools || !(ABOUT_TOOLS.test(said) || status === 400)) return found("MODEL_REFUSED");

  const faults = [...checkTools(providerOf(exchange), step.tools)];
  const broken = faults.find(({ rule }) => ruleFault(rule) === toolFault(said)) ?? faults[0];
  const id = toolFault(said) ?? (broken && ruleFault(broken.rule)) ??
    (ABOUT_TOOLS.test(said) ? "TOOL_SCHEMA_REFUSED" : "MODEL_REFUSED");
  if (!broken || ruleFault(broken.rule) !== id) return found(id);
  const culprit = broken.tool === undefined
    ? ""
    : ` The likely cause is ${cite(step.tools[broken.tool]!.name)}: ${broken.message}.`;
  const tools = broken.tool === undefined ? [] : [step.tools[broken.tool]!.name];
  const fix = broken.rule === "name_repeated" && fixForCopies(step.tools) || broken.fix;
  return { ...found(id), detail: found(id).detail + culprit, tools, fix };
}

function toolFault(said: string): AntipatternId | undefined {
  if (/(?:function|tools?\W+\d+\W*|custom)[. ]name|(?:tool|function) names?\b/i.test(said)) {
    return "TOOL_NAME_REFUSED";
  }
  if (
    /array too long|too many (?:tools|functions)|(?:at most|maximum number of).{0,12}(?:tools|functions)/i
      .test(said)
  ) return "TOO_MANY_TOOLS";
  return /schema|parameters/i.test(said) ? "TOOL_SCHEMA_REFUSED" : undefined;
}

function ruleFault(rule: string): AntipatternId {
  return rule === "too_many_tools"
    ? "TOO_MANY_TOOLS"
    : rule.startsWith("name_")
    ? "TOOL_NAME_REFUSED"
    : "TOOL_SCHEMA_REFUSED";
}

function providerOf({ round }: ModelExchange): Provider {
  return providerOfModel(round.model ?? "") ??
    (wireNamed(round.wire) ?? socketWireNamed(round.wire))!.provider;
}
