import { asObject, asString, spelled } from "../../../../base/json.ts";
import type { Finding } from "../../../../diagnosis/finding.ts";
import type { ModelExchange } from "../../../../diagnosis/turns/exchanges.ts";
import { tailOf } from "../../../../diagnosis/turns/turn.ts";
import { toolChoiceOf } from "../../../../wires/request-parts.ts";
import { type Member, type ShownMessage, type Span, spansOf } from "./members.ts";
import { deltasIn, holding, openingsIn, repeated } from "./reply-marks.ts";

/** One message of a row, and the finding to look for in it. */
export interface Search {
  message: ShownMessage;
  /** Of a socket's server frames, only those of the finding's round. */
  members: Member[];
  finding: Finding;
  exchange?: ModelExchange;
}

export type Locator = (search: Search) => Span[];

const TOOL_NAME = /(?:^|\.)tools\.\d+\.(?:function\.)?name$/;
const CALL_ID = /^(?:tool_call_id|call_id|tool_use_id)$/;
const FINISH = /(?:^|\.)(?:(?:finish|stop|done)_reason|incomplete_details)$|^(?:response\.)?status$/;
const NAMED_PLACE = /\b[a-z_]+(?:\[\d+\]|\.\d+)(?:\[\d+\]|\.\w+)*/g;

export const firstLine: Locator = ({ message }) => message.firstLine;

export function all(...locators: Locator[]): Locator {
  return (search) => locators.flatMap((locate) => locate(search));
}

/** The first that finds something. */
export function either(...locators: Locator[]): Locator {
  return (search) => locators.values().map((locate) => locate(search)).find(({ length }) => length > 0) ?? [];
}

export function header(...names: string[]): Locator {
  return ({ message }) => message.headers(...names);
}

export function field(path: RegExp): Locator {
  return ({ members }) =>
    spansOf(members.filter((member) => member.value !== null && path.test(member.path)));
}

export const finish: Locator = ({ members }) =>
  spansOf(members.filter(({ path, value }) => FINISH.test(path) && value && value !== "in_progress"));
export const finishAtLimit: Locator = (search) =>
  search.exchange?.round.reply?.finish === "length" ? finish(search) : [];
export const inputTokens = field(/(?:^|\.)(?:prompt_tokens|prompt_eval_count|(?:cache_\w+_)?input_tokens)$/);
export const bodyEnd: Locator = ({ message }) => message.endOf("body", 60);

/** How a reply says that it failed, or the lab's note on one that did not come. */
export const failure: Locator = all(
  (search) => /^HTTP [3-5]/.test(search.message.text) ? firstLine(search) : [],
  header("location", "www-authenticate", "retry-after"),
  either(field(/(?:^|\.)error\.message$/), field(/^(?:error|message|detail)$/)),
  ({ members }) => {
    const failed = members.filter(({ root }) => asObject(root.result).isError === true);
    return spansOf(failed.filter(({ path }) => /^result\.(?:isError|content\.\d+\.text)$/.test(path)));
  },
  ({ message }) => message.endOf("note"),
);

/** The part of a request that the endpoint's error names, such as `messages.2.content`, as far as it exists. */
export const namedByError: Locator = ({ members, exchange }) => {
  const { param = "", message = "" } = exchange?.round.reply?.error ?? {};
  const [named] = `${param} ${message.slice(0, 2000)}`.match(NAMED_PLACE) ?? [];
  const wanted = `${named?.replace(/\[(\d+)\]/g, ".$1")}.`;
  return spansOf([members.findLast(({ path, parent }) => parent && wanted.startsWith(`${path}.`))]);
};

/** The names of the tools that the finding is about, or else of all. */
export const toolNames: Locator = ({ members, finding: { tools } }) =>
  spansOf(
    members.filter(({ path, value }) => TOOL_NAME.test(path) && (tools?.includes(spelled(value)) ?? true)),
  );

export const blamedTool: Locator = (search) => search.finding.tools ? toolNames(search) : [];

/** In the schema of the finding's tool: the parameters that were lost, or else the place that lacks them. */
export const lostParameters: Locator = ({ members, finding: { tools = [], parameters = [] } }) => {
  const schemas = members.filter(({ key, parent }) =>
    /^(?:inputSchema|input_schema|parameters)$/.test(key) && tools.includes(spelled(parent?.fields.name))
  );
  const lists = new Set<Member | undefined>(
    members.filter(({ key, parent }) => key === "properties" && schemas.includes(parent!)),
  );
  const lost = members.filter(({ key, parent }) => lists.has(parent) && parameters.includes(key));
  return spansOf(lost.length > 0 ? lost : lists.size > 0 ? [...lists] : schemas);
};

/** On a socket, a later setting supersedes an earlier one, and the server may have refused either. */
export const toolChoice: Locator = ({ members, exchange }) => {
  const inForce = JSON.stringify(exchange?.round.toolChoice);
  return spansOf([
    members.findLast(({ path, value, at }) =>
      /^(?:session\.|response\.)?tool_choice$/.test(path) && !(at > exchange!.start) &&
      JSON.stringify(toolChoiceOf(value)) === inForce
    ),
  ]);
};

export const lateTools: Locator = ({ members, exchange }) =>
  spansOf(
    members.filter(({ path, value, at }) =>
      TOOL_NAME.test(path) && at >= exchange!.start && exchange!.round.lateTools?.includes(spelled(value))
    ),
  );

export const reusedIndex: Locator = ({ members }) => spansOf(repeated("index", members));

export const deltasWithoutIndex: Locator = ({ members }) =>
  spansOf(deltasIn(members).filter(({ fields }) => typeof fields.index !== "number"));

export const unusableIds: Locator = ({ members }) =>
  spansOf([...repeated("id", members), ...openingsIn(members).filter(({ fields }) => !fields.id)]);

export const callNames: Locator = ({ members }) => spansOf(holding("name", members));

/** Some servers leave the reasoning in the text, between think tags. */
export const thinkingInText: Locator = ({ members }) =>
  holding("reasoning", members).length > 0 ? [] : spansOf(holding("text", members));

/** The results that a follow-up gives: that of the finding's call, where its id tells which. */
export const results: Locator = ({ members, finding: { call }, exchange }) => {
  const given = tailOf(exchange?.round.messages ?? []).after.filter(({ role }) => role === "tool");
  const own = given.filter(({ callId }) => callId === call?.id);
  return spansOf(
    (own.length > 0 ? own : given).map(({ callId, text }) =>
      members.findLast(({ key, value, parent }) =>
        /^(?:content|output)$/.test(key) &&
        (callId
          ? Object.entries(parent?.fields ?? {}).some(([name, id]) => CALL_ID.test(name) && id === callId)
          : value === text)
      )
    ),
  );
};

/** The id of the call as a follow-up replays it, and the ids that its results go under. */
export const callIds: Locator = ({ members, exchange }) => {
  const { echoed, after } = tailOf(exchange?.round.messages ?? []);
  const ids = new Set([...echoed.map(({ id }) => id), ...after.map(({ callId }) => callId)]);
  return spansOf(
    members.filter(({ key, value }) =>
      (key === "id" || CALL_ID.test(key)) && asString(value) && ids.has(spelled(value))
    ),
  );
};
