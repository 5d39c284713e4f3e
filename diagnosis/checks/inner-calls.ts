// The calls that a dispatcher's call or a program stands for.
import { isDeepStrictEqual } from "node:util";
import { asObject, spelled } from "../../base/json.ts";
import { isMarkedMcp } from "../../clients/conventions/own-tools.ts";
import type { Message } from "../../wires/round.ts";
import { wraps } from "../signs/names.ts";
import { isStraight } from "../signs/programs.ts";
import { answersInCode } from "../turns/answers.ts";
import { type Call, listedAs, type Sent, type Step, type Turn } from "../turns/turn.ts";
import { isFailure } from "../signs/failures.ts";

/** What the client itself made of a call. `message` is what it told the model. */
export function innerCalls(turn: Turn, step: Step, call: Call, message: Message | undefined): Call[] {
  const { inner, program, sent } = call;
  if (!inner && !program) return [call];
  const wentAsItIs = !program?.inText &&
    (listedAs(turn, call.name) || sent.some(({ row }) => wraps(call.name, row.tool ?? "")));
  if (wentAsItIs) return [call];
  if (inner) return [{ ...inner, sent, through: call }];
  const made = triesOf(sent).map((tries, _, all) => madeBy(turn, call, tries, all));
  const calls = [...made, ...unsent(turn, step, call, made, message)];
  return calls.length > 0 || program!.inText ? calls : [call];
}

/** A call that is sent again after a failure is the same call. */
function triesOf(all: Sent[]): Sent[][] {
  const calls: Sent[][] = [];
  for (const sent of all.toSorted((a, b) => a.start - b.start)) {
    const again = calls.findLast((tries) => {
      const { row, reply } = tries.at(-1)!;
      return row.tool === sent.row.tool && isDeepStrictEqual(row.arguments, sent.row.arguments) &&
        (row.outcome === "error" || asObject(reply?.result).resultType === "input_required");
    });
    if (again) again.push(sent);
    else calls.push([sent]);
  }
  return calls;
}

/** Only where one place in the code made one call do its literal arguments say what was meant. */
function madeBy(turn: Turn, through: Call, sent: Sent[], all: Sent[][]): Call {
  const { tool = "", arguments: given } = sent[0]!.row;
  const sites = through.program!.sites.filter(({ name }) => isSiteOf(turn, name, tool));
  const isOnly = sites.length === 1 && all.filter(([first]) => first!.row.tool === tool).length === 1;
  const name = sites[0]?.name ?? tool;
  return {
    id: through.id,
    name,
    arguments: (isOnly && sites[0]!.arguments) || spelled(given ?? {}),
    sent,
    through,
  };
}

function isSiteOf(turn: Turn, name: string, tool: string): boolean {
  const listed = listedAs(turn, name)?.tool.name;
  return listed === undefined ? wraps(name, tool) : listed === tool;
}

/** The first call in the code that was due and did not go out. One in a branch that was not taken was not due. */
function unsent(turn: Turn, step: Step, through: Call, made: Call[], message: Message | undefined): Call[] {
  const program = through.program!;
  if (made.some(({ sent }) => sent.at(-1)!.row.outcome === "error")) return [];
  const isSeen = turn.servers.some(({ listing }) => listing?.tools);
  const stopped = message ? isFailure(message) : !answersInCode(step);
  if (isSeen && !isStraight(program) && !(stopped && made.length === 0)) return [];
  const site = program.sites.find(({ name }) =>
    !made.some((call) => call.name === name) &&
    (listedAs(turn, name) || (program.inText && isUndefined(turn, name, message)) ||
      (program.hasTools && isMarkedMcp({ name })) ||
      (!isSeen && program.inText && isTool(step, name)))
  );
  return site ? [{ ...site, id: through.id, sent: [], through }] : [];
}

/** A function that the interpreter did not know, in a turn that reached no server, was meant as a tool. */
function isUndefined({ steps }: Turn, name: string, message: Message | undefined): boolean {
  const said = message && isFailure(message) ? message.text : "";
  return name.includes("_") &&
    (said.includes(`'${name}' is not `) || said.includes(`${name} is not defined`)) &&
    steps.every(({ calls }) => calls.every(({ sent }) => sent.length === 0));
}

function isTool({ tools }: Step, name: string): boolean {
  return !name.startsWith("final_") && tools.some((tool) => tool.name === name);
}
