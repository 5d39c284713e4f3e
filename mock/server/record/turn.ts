import { shellWord } from "../../../base/split-words.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../../base/json.ts";
import type { Diagnosed } from "../../../diagnosis/diagnoser.ts";
import type { Diagnosis } from "../../../diagnosis/diagnosis.ts";
import type { Turn } from "../../../diagnosis/turns/turn.ts";
import type { Row } from "../../../trace/row.ts";
import { anyArguments } from "../definitions.ts";
import { EachServer, entryOf } from "./each-server.ts";
import { Recording } from "./recording.ts";
import { renderMock } from "./render.ts";
import { type Reply, replyOf } from "./replies.ts";
import { withoutSecrets } from "./secrets.ts";
import { HANDSHAKES } from "./servers.ts";
import { faultsIn } from "./turn-faults.ts";
import { leadsToTools, quirkFor, scriptOf } from "./turn-model.ts";
import { conversationsOfTurn, expectationsOf, rulesForDroppedCalls } from "./turn-replay.ts";

/** A mock file that makes a turn happen again. */
export interface Reproduction {
  /** The shell command that replays it with the reference client. */
  command: string;
  /** Where that command will not end the same way, why not. */
  caveat?: string;
  /** `whole` are the same rows with the bodies of the model wire, which are too large to hold all at once. */
  text(whole: AsyncIterable<{ row: Row }>): Promise<string>;
}

/** Beside those that a quirk gives, the causes that lie wholly in what a mock file can say. */
const REPLAYED = new Set([
  "AUTH_REFUSED",
  "DEAD_SESSION_REUSED",
  "HANDSHAKE_FAILED",
  "LIST_FAILED",
  "EMPTY_TOOL_LIST",
  "PROMISE_WITHOUT_CALL",
  "MODEL_DENIES_TOOLS",
  "FICTIONAL_TOOL_NAME",
  "CALL_AS_TEXT",
  "ARGUMENTS_BREAK_SCHEMA",
  "MCP_ERROR",
  "STALE_TOOL_LIST",
  "TOOL_TIMEOUT",
  "SERVER_HTTP_ERROR",
  "REPLY_BROKEN",
  "RESULT_MALFORMED",
  "OUTPUT_SCHEMA_UNMET",
  "STRUCTURED_RESULT_LOST",
  "EMPTY_ANSWER",
]);
const HANG_SECONDS = 3;

/** `rows` are the turn's own, with the handshake and listing that it relied on. `file` is the name to save it under. */
export function reproduce(diagnosed: Diagnosed, rows: { row: Row }[], file: string): Reproduction {
  const { diagnosis: { verdict, antipattern_id: id, prompt }, turn } = diagnosed;
  const exchanges = exchangesOf(turn, rows.map(({ row }) => row));
  const faults = faultsIn(exchanges);
  const quirk = quirkFor(diagnosed);
  // The first line, as far as a shell and a comment can hold it.
  const user = /[^\p{C}\p{Zl}\p{Zp}…]{1,200}/u.exec(prompt?.trim() ?? "")?.[0].trim() || undefined;
  const command = [
    `MOCK_SCHEMA_PATH=${file} toolcall-lab chat ${shellWord((user ?? "Go on").replace(/^-/, " -"))}`,
    ...quirk ? [`--model-name lab-model:${quirk}`] : [],
    ...id === "TOOL_CHOICE_IGNORED" ? ["--tool-choice required"] : [],
    ...id === "TOOL_TIMEOUT" || faults.some(({ fault }) => fault === "hang")
      ? [`--timeout ${HANG_SECONDS}`]
      : [],
    // The newest revision has no session to expire.
    ...faults.some(({ fault }) => fault === "expiredSession") ? ["--revision 2025-11-25"] : [],
  ].join(" ");
  const caveat = quirk ? undefined : caveatFor(diagnosed.diagnosis);
  const text = async (whole: AsyncIterable<{ row: Row }>): Promise<string> => {
    const conversations = await conversationsOfTurn(diagnosed, whole);
    const onlyFor = conversations.length > 0 ? "chat" : undefined;
    const model = scriptOf(diagnosed, user).map((reply) => ({ onlyFor, ...reply }));
    const expect = expectationsOf(diagnosed);
    // An answer that came after the client had given up has to come too late again.
    const planted = faults.map((fault) =>
      id === "TOOL_TIMEOUT" && fault.ms ? { ...fault, ms: Math.max(fault.ms, HANG_SECONDS * 2000) } : fault
    );
    const sections = withoutSecrets({
      faults: planted.length > 0 ? planted : undefined,
      model: model.length > 0 ? model : undefined,
    });
    const servers = serversOf(turn, exchanges, rows.map(({ row }) => row));
    const dropped = rulesForDroppedCalls(diagnosed);
    if (dropped.length > 0) servers.rules = [...asArray(servers.rules), ...dropped];
    const notes = [
      `One turn (${id ?? verdict}). To run it again:`,
      `  ${command}`,
      ...caveat ? [caveat] : [],
      "To test your own agent with it:",
      `  toolcall-lab run --mock ${file} -- CMD…`,
    ];
    return renderMock(
      {
        format: 1,
        recorded: true,
        expect: expect.length > 0 ? expect : undefined,
        conversations: conversations.length > 0 ? conversations : undefined,
        ...servers,
        ...sections,
      },
      "yaml",
      notes,
    );
  };
  return { command, caveat, text };
}

function caveatFor({ verdict, antipattern_id: id, warnings }: Diagnosis): string | undefined {
  const so = "so the reference client may end differently.";
  if (verdict === "INCONCLUSIVE") return `A part of this turn was not captured, ${so}`;
  if (id === null) {
    return warnings.length > 0 ? `This turn's client got past something odd, ${so}` : undefined;
  }
  if (REPLAYED.has(id)) return;
  return `The cause lies in the client, the network or the model's endpoint, which a mock file does not hold, ${so} ` +
    "Replay the file to your own client with run --mock, or serve it.";
}

/** The MCP exchanges, each with its reply wherever that came. Another turn's calls are left out. */
function exchangesOf({ steps, strays }: Turn, rows: Row[]): { row: Row; reply: Reply }[] {
  const ended = new Set(rows.flatMap(({ event, id }) => event === "pending" ? [] : [id]));
  const others = rows.filter(({ wire, event, awaiting, id }) =>
    wire !== "model" && (awaiting ?? event) !== "tools/call" && !(event === "pending" && ended.has(id))
  );
  const sent = [...steps.flatMap(({ calls }) => calls.flatMap(({ sent }) => sent)), ...strays];
  return [
    ...others.map((row) => ({ row, reply: replyOf(row) })),
    ...sent.sort((a, b) => a.start - b.start || 0).map(({ row, reply, task }) => ({
      row,
      reply: task?.ending
        ? { params: replyOf(row).params, ...task.ending }
        : { ...isObject(reply?.result) && { result: reply.result }, ...replyOf(row) },
    })),
  ];
}

/** A turn with one server has its sections at the top of the file, where they also hold what only the offer shows. */
function serversOf(turn: Turn, exchanges: { row: Row; reply: Reply }[], rows: Row[]): JsonObject {
  const each = new EachServer({ warn() {} });
  const own = new Set(exchanges.map(({ row }) => row.id ?? row));
  for (const row of rows) if (row.wire !== "model" && own.has(row.id ?? row)) each.add(row);
  const found = each.end();
  const whole = serverOf(turn, exchanges);
  const servers = found.map(entryOf);
  const listed = new Set(servers.flatMap(({ tools }) => tools as JsonObject[]).map(({ name }) => name));
  const tools = (whole.tools as JsonObject[]).filter(({ name }) => !listed.has(name));
  if (found.length > 1) return { tools: tools.length > 0 ? tools : undefined, servers };
  // The reference client needs the agent's own tools served. The agent must not find them on its server.
  const only = tools.length > 0 && listed.size > 0 && { tools: servers[0]!.tools };
  return { ...whole, servers: [{ label: "server", ...found[0]?.identity, ...only }] };
}

function serverOf({ servers, steps }: Turn, exchanges: { row: Row; reply: Reply }[]): JsonObject {
  const recording = new Recording({ warn() {} });
  const listed = servers.flatMap(({ listing }) => listing?.tools ?? []);
  const isListed = (name: string): boolean => servers.some(({ paired }) => paired.has(name));
  const called = steps.flatMap((step) => step.calls.filter((call) => !leadsToTools(call, step)));
  // A tool that no captured listing has is known from the offer.
  const offered = (steps[0]?.tools ?? []).filter(({ name }) =>
    !isListed(name) && (listed.length === 0 || called.some((call) => call.name === name))
  ).map(({ name, description, parameters }) => ({
    name: called.find((call) => call.name === name)?.sent[0]?.row.tool ?? name,
    description,
    inputSchema: { type: "object", ...parameters },
  }));
  const isEmpty = servers.some(({ listing }) => listing?.tools?.length === 0);
  recording.addReply("tools/list", { params: {}, result: { tools: [...isEmpty ? [] : offered, ...listed] } });
  for (const { row, reply } of exchanges) {
    const isAnswered = reply.result !== undefined || reply.error !== undefined;
    if (isAnswered && [...HANDSHAKES, "tools/call"].includes(row.event)) recording.addReply(row.event, reply);
  }
  const document = recording.document();
  // A fault needs its tool, which may have been neither listed nor answered.
  const tools = document.tools as JsonObject[];
  for (const name of new Set(exchanges.flatMap(({ row }) => row.tool || []))) {
    if (tools.every((tool) => asObject(tool).name !== name)) {
      tools.push({ name, inputSchema: anyArguments() });
    }
  }
  return document;
}
