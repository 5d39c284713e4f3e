import { asString, isObject, spelled } from "../../../../base/json.ts";
import { jsonText } from "../../../../wires/request-parts.ts";
import type { ToolCall } from "../../../../wires/round.ts";
import type { Member } from "./members.ts";

/** What a model's reply is made of, once its stream is joined. */
export type ReplyPart = "reasoning" | "text" | "name" | "arguments";

const REASONING = /reasoning|thinking/;
const WORDS = /^(?:content|text|delta|transcript|reasoning|reasoning_content|thinking)$/;
const ARGUMENTS = /^(?:arguments|partial_json|input)$/;
/** Some replies repeat the request's settings, and a call's arguments may have any keys. */
const NOT_THE_REPLY = /(?:^|\.)(?:tools|tool_choice|instructions|session|usage|logprobs|arguments|input)\./;
const DELTA = /\btool_calls\.\d+$/;

/** The members of a model's reply that hold one part of it. Without `call`, those of every call. */
export function holding(part: ReplyPart, members: Member[], call?: ToolCall): Member[] {
  const own = members.filter(({ path, value }) => value && !NOT_THE_REPLY.test(path));
  if (part === "text" || part === "reasoning") {
    return own.filter((member) =>
      WORDS.test(member.key) && asString(member.value) && !isArguments(member) &&
      isReasoning(member) === (part === "reasoning")
    );
  }
  const pieces = own.filter((member) => member.key === "name" || isArguments(member));
  return (call ? ofCall(pieces, call) : pieces).filter(({ key }) => (key === "name") === (part === "name"));
}

export function deltasIn(members: Member[]): Member[] {
  return members.filter(({ path, value }) => DELTA.test(path) && isObject(value));
}

/** The deltas that name a call. The others only continue one. */
export function openingsIn(members: Member[]): Member[] {
  const named = new Set(holding("name", members).map(({ parent }) => parent?.parent));
  return deltasIn(members).filter((delta) => named.has(delta));
}

/** The `key` of each delta that opens a call, where another such delta has the same value. */
export function repeated(key: string, members: Member[]): Member[] {
  const openings = new Set<Member | undefined>(openingsIn(members));
  const found = members.filter((member) => member.key === key && openings.has(member.parent));
  return [...Map.groupBy(found, ({ value }) => value).values()].filter((same) => same.length > 1).flat();
}

function isArguments({ key, root }: Member): boolean {
  return ARGUMENTS.test(key) || (key === "delta" && /arguments/.test(asString(root.type) ?? ""));
}

function isReasoning({ key, parent, root }: Member): boolean {
  return [key, (parent?.fields ?? root).type].some((word) => REASONING.test(asString(word) ?? ""));
}

/** A piece without a name belongs to the call that was last named at its index. */
function ofCall(pieces: Member[], call: ToolCall): Member[] {
  const isOpen = new Map<unknown, boolean>();
  return pieces.filter(({ parent, root }) => {
    const [inner, outer] = [parent?.fields ?? root, parent?.parent?.fields ?? {}];
    const index = outer.index ?? root.output_index ?? root.index;
    if (inner.name) {
      const id = inner.call_id ?? inner.id ?? outer.id;
      const begun = jsonText(inner.arguments);
      const isSame = id && call.id ? id === call.id : call.arguments.startsWith(begun);
      isOpen.set(index, isSame && call.name.includes(spelled(inner.name)));
    }
    return isOpen.get(index) ?? true;
  });
}
