// What can go wrong with a call that is not made directly, or not to a server.
import { parseCaptured } from "../../base/captured.ts";
import { unwrapResult } from "../../clients/conventions/results.ts";
import { BY_WORDING, cite, type Finding } from "../finding.ts";
import { coverage, textOf } from "../signs/coverage.ts";
import { answersInCode } from "../turns/answers.ts";
import { misfitsOf } from "./arguments.ts";
import { saysUnknownTool } from "./tool-errors.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";
import { isFailure } from "../signs/failures.ts";
import { usesVariableOf } from "../signs/programs.ts";

const CODE_ERROR =
  /\b(?:Syntax|Reference|Type|Name|Key|Index|Attribute|Value|Indentation|Interpreter|JSONDecode|ZeroDivision|Range)Error\b|\bCode parsing failed\b/;
const REFUSAL =
  /\bapprov(?:al|ed?)\b|\buser\b.{0,40}\b(?:cancell?ed|denied|declined|rejected|refused|doesn't want)|\b(?:cancell?ed|denied|declined|rejected)\b.{0,20}\bby (?:the )?user|\brequires? (?:user )?(?:permission|confirmation)|\bpermissions?\b.{0,120}\b(?:declined|granted)/i;

/** The inner call of a dispatcher that a server runs, by the definition that its search gave. */
export async function checkDispatched({ step, call, sent, ran, places }: TrackedCall): Promise<Finding[]> {
  const { inner } = call;
  if (!inner || !sent) return [];
  const tool = step.tools.find(({ name }) => name === inner.name);
  if (!tool && !ran && saysUnknownTool(sent)) {
    const detail = `The model asked ${call.name} for ${cite(inner.name)}, which no search had found.`;
    return [{ id: "FICTIONAL_TOOL_NAME", detail, places }];
  }
  const [misfit] = await misfitsOf(tool?.parameters, parseCaptured(inner.arguments));
  if (!misfit) return [];
  const detail =
    `The arguments for ${inner.name}, called through ${call.name}, do not fit its schema: ${misfit.message}`;
  return [{ id: "ARGUMENTS_BREAK_SCHEMA", detail, places, coped: ran }];
}

/** Why the client did not send a call, where what it told the model shows that. */
export function reasonNotSent(tracked: TrackedCall): Finding | undefined {
  const { call, message, places } = tracked;
  if (!message) return undefined;
  const { text } = unwrapResult(message.text);
  if (REFUSAL.test(text.slice(0, 400))) {
    const detail = `The call to ${toolOf(tracked)} was not approved. The client told the model ${
      cite(text, 160)
    }.`;
    return { id: "APPROVAL_DENIED", detail, places };
  }
  if (!call.through?.program || !codeError(tracked)) return undefined;
  const detail = `The model's code failed before its call to ${toolOf(tracked)} went out: ${
    codeError(tracked)
  }.`;
  return { id: "CODE_FAILED", detail, places };
}

/** The result of a call in a program goes to the program, which shows the model as much of it as it likes. */
export function checkProgramOutput(tracked: TrackedCall, all: TrackedCall[]): Finding[] | undefined {
  const { step, next, message, sent } = tracked;
  if (!next) return answersInCode(step) ? [] : undefined;
  if (!message) return undefined;
  const error = codeError(tracked);
  if (!error || !sent) return [];
  // A variable outlives the step, so later code can use the result without calling again.
  const later = next.calls[0]?.program;
  const wentOn = later !== undefined && usesVariableOf(later, tracked.call.through!.program!);
  const wasPrinted = coverage(textOf(tracked.result ?? {}), message.text) === "whole";
  return [{
    id: "RESULT_MISSING",
    detail: `${toolOf(tracked)} answered, and then the model's code failed: ${error}.`,
    fix: "Tell the model the form of the tool's result, in its description or an outputSchema.",
    places: [sent.place, next.exchange.place],
    coped: wentOn || wasPrinted ||
      all.some((other) => other.step.exchange.start > step.exchange.start && other.ran),
    ...!message.isError && wasPrinted && BY_WORDING,
  }];
}

/** The model saw the error and went on, and no server had a part in it. */
export function ownToolFailure({ call, message, step, next }: TrackedCall): Finding[] {
  if (!message || !next || !isFailure(message)) return [];
  const detail = `${call.name} is in no server's listing, and the client told the model that it failed: ${
    cite(unwrapResult(message.text).text, 160)
  }.`;
  const isMarked = message.isError || unwrapResult(message.text).isError;
  const places = [step.exchange.place, next.exchange.place];
  return [{ id: "OWN_TOOL_FAILED", detail, places, coped: true, basis: isMarked ? "wire" : "wording" }];
}

function codeError({ message }: TrackedCall): string | undefined {
  const at = message && isFailure(message) ? message.text.search(CODE_ERROR) : -1;
  return at === -1 ? undefined : cite(message!.text.slice(at).split("\n")[0], 160);
}
