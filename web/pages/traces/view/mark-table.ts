import type { AntipatternId } from "../../../../diagnosis/catalog/antipatterns.ts";
import type { Stage } from "../../../../diagnosis/diagnosis.ts";
import * as at from "./locators.ts";
import type { ReplyPart } from "./reply-marks.ts";

/** Where an anti-pattern shows, in each message of the rows that its finding names. An error is always marked. */
interface Marks {
  mcpRequest?: at.Locator;
  mcpReply?: at.Locator;
  modelRequest?: at.Locator;
  modelReply?: at.Locator;
  /** Of the model's reply. */
  parts?: ReplyPart[];
}

const TEXT: Marks = { parts: ["text"] };
const NAME: Marks = { parts: ["name"], mcpRequest: at.field(/^params\.name$/) };
const ARGUMENTS: Marks = { parts: ["arguments"], mcpRequest: at.field(/^params\.arguments$/) };
const FINISH: Marks = { modelReply: at.finish };
const TOKENS: Marks = { modelReply: at.inputTokens };
const CHALLENGE: Marks = { mcpRequest: at.header("authorization"), mcpReply: at.header("www-authenticate") };
const SESSION: Marks = { mcpRequest: at.header("mcp-session-id") };
const result = at.field(/^result$/);
const content = at.either(at.field(/^result\.content$/), result);
const structured = at.either(at.field(/^result\.structuredContent$/), result);
const listing = at.either(at.toolNames, at.field(/^result\.tools$/));

/** For an anti-pattern with no entry of its own. */
export const STAGE_MARKS: Record<Stage, Marks> = {
  connect: {},
  list: { mcpReply: at.field(/^result\.tools$/) },
  offer: {},
  choose: { parts: ["text", "name"] },
  emit: TEXT,
  arguments: ARGUMENTS,
  dispatch: { parts: ["name", "arguments"], mcpRequest: at.field(/^params\.(?:name|arguments)$/) },
  execute: {},
  deliver: { mcpReply: content, modelRequest: at.results },
  answer: { ...FINISH, ...TEXT },
};

export const MARKS: Partial<Record<AntipatternId, Marks>> = {
  HEADERS_REFUSED: {
    mcpRequest: (search) =>
      at.header(search.finding.detail.includes("Its Accept") ? "accept" : "content-type")(search),
  },
  HOST_REFUSED: { mcpRequest: at.header("host", "origin") },
  WRONG_TRANSPORT: { mcpRequest: at.firstLine },
  NOT_AN_MCP_ENDPOINT: { mcpRequest: at.firstLine },
  AUTH_REFUSED: { mcpRequest: at.header("authorization") },
  OAUTH_WRONG_AUDIENCE: CHALLENGE,
  OAUTH_SCOPE_LACKING: CHALLENGE,
  OAUTH_NOT_REFRESHED: CHALLENGE,
  SESSION_ID_NOT_SENT: SESSION,
  DEAD_SESSION_REUSED: SESSION,
  VERSION_REFUSED: {
    mcpRequest: at.all(at.field(/^params\..*protocolVersion$/), at.header("mcp-protocol-version")),
    mcpReply: at.field(/^result\.protocolVersion$/),
  },
  PAGE_IGNORED: { mcpReply: at.field(/^result\.nextCursor$/) },
  EXPECTED_TOOL_NOT_LISTED: { mcpReply: listing },
  MCP_PICKER_OFF: {
    mcpReply: listing,
    modelRequest: at.either(at.toolNames, at.field(/^(?:session\.)?tools$/)),
  },
  TOOLS_PARTLY_OFFERED: { mcpReply: listing },
  TOOLS_TOO_LATE: { mcpReply: listing, modelRequest: at.lateTools },
  TOOL_CHOICE_NONE: { modelRequest: at.toolChoice },
  SCHEMA_ALTERED: {
    // Where the schema was only loosened, the finding is about the call that kept to it.
    mcpReply: (search) => (search.finding.call ? at.failure : at.lostParameters)(search),
    modelRequest: at.lostParameters,
  },
  CONTEXT_TRUNCATED: TOKENS,
  TEMPLATE_DROPS_TOOLS: TOKENS,
  TOOL_CHOICE_IGNORED: { modelRequest: at.toolChoice, parts: ["text", "name"] },
  FICTIONAL_TOOL_NAME: NAME,
  CALL_IN_REASONING: { parts: ["reasoning"], modelReply: at.thinkingInText },
  CALL_SWALLOWED: { modelReply: at.all(at.finish, at.field(/\.(?:completion|output)_tokens$/)) },
  DELTA_WITHOUT_INDEX: { modelReply: at.deltasWithoutIndex },
  INDEX_REUSED: { modelReply: at.either(at.reusedIndex, at.field(/\btool_calls\.\d+\.index$/)) },
  CALL_ID_UNUSABLE: { modelReply: at.either(at.unusableIds, at.callNames) },
  CALL_NAME_MANGLED: NAME,
  STOP_FINISH_ENDS_LOOP: FINISH,
  LENGTH_FINISH_ENDS_LOOP: FINISH,
  MODEL_STREAM_BROKEN: { modelReply: at.either(at.failure, at.bodyEnd) },
  ARGUMENTS_CUT_OFF: { ...ARGUMENTS, modelReply: at.finishAtLimit },
  ARGUMENTS_EMPTY: { modelReply: at.field(/\.arguments$/) },
  CALL_MISROUTED: NAME,
  STALE_TOOL_LIST: NAME,
  REPLY_BROKEN: { mcpReply: at.bodyEnd },
  RESULT_MALFORMED: { mcpReply: content },
  OUTPUT_SCHEMA_UNMET: { mcpReply: structured },
  INPUT_NOT_GIVEN: { mcpReply: at.field(/^result\.resultType$/) },
  STRUCTURED_RESULT_LOST: { mcpReply: structured, modelRequest: at.results },
  RESULT_WITHOUT_TEXT: { mcpReply: structured },
  WRONG_CALL_ID: { modelRequest: at.either(at.callIds, at.results) },
  FOLLOW_UP_REFUSED: {},
  RESPONSE_NOT_REQUESTED: { modelRequest: at.results },
  ANSWER_IN_RESULT_MARKUP: TEXT,
  CALL_LOOP: { parts: ["name", "arguments"] },
};
