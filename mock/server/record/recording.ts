import { UserError } from "../../../base/errors.ts";
import { holdsLongInteger } from "../../../base/exact-json.ts";
import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { formatBytes, quote } from "../../../base/text.ts";
import { LIST_METHODS, type ListName } from "../../../mcp/client/pages.ts";
import { resultText } from "../../../trace/mcp-messages.ts";
import type { Row } from "../../../trace/row.ts";
import { Calls } from "./calls.ts";
import { Contents } from "./contents.ts";
import { inferredTool, LIST_NAMES, Listings } from "./listings.ts";
import { checkoutFolder, FolderSwap } from "./moved-paths.ts";
import { type Reply, replyOf, withoutEnvelope } from "./replies.ts";
import { hiddenIn, withoutSecrets } from "./secrets.ts";
import { HANDSHAKES, ServerChoice, serverInfoOf } from "./servers.ts";
import { handleIn } from "../../../mcp/tasks/protocol.ts";
import { mayBeAboutTask, TaskCalls } from "../../../trace/task-calls.ts";

export interface RecordOptions {
  /** Hears of what could not be recorded. */
  warn: (message: string) => void;
  /** Which of several servers: its name in the tap, its own name or its URL. */
  server?: string;
  catalogOnly?: boolean;
  /** Values to redact wherever they stand. */
  secrets?: readonly string[];
}

const LISTS = new Map<string, ListName>(LIST_NAMES.map((name) => [LIST_METHODS[name], name]));
const REQUESTS = ["tools/call", "resources/read", "prompts/get"];
/** Half of what a mock file may hold, which leaves room for indentation. */
const MAX_BYTES = 32 * 2 ** 20;
const NO_SUCH_TOOL = /unknown tool|no such tool|\btool \S+ (was |is )?not found|tool not found/i;

/** The MCP rows of one server as a recording. `renderMock(recording.document(), format)` is the mock file. */
export async function recordRows(
  rows: Iterable<Row> | AsyncIterable<Row>,
  options: RecordOptions,
): Promise<Recording> {
  const recording = new Recording(options);
  const choice = new ServerChoice(options.server);
  for await (const row of rows) {
    if (isRecordable(row) ? choice.takes(row) : mayBeAboutTask(row)) recording.add(row);
  }
  choice.check();
  recording.end();
  const { tools, resources, prompts } = recording.counts();
  if (tools + resources + prompts > 0) return recording;
  throw new UserError("There is nothing to record: the trace has no MCP listing and no answered call.");
}

export function isRecordable({ wire, event }: Row): boolean {
  return wire !== "model" && (LISTS.has(event) || REQUESTS.includes(event) || HANDSHAKES.includes(event));
}

/** What one server was seen to offer and answer. */
export class Recording {
  #server: JsonObject = {};
  readonly #listings = new Listings();
  readonly #calls = new Calls();
  readonly #contents = new Contents();
  /** The argument names of each tool that was called and that the server did not deny having. */
  readonly #called = new Map<string, Set<string>>();
  readonly #tasks = new TaskCalls<JsonObject>();
  readonly #checkout = checkoutFolder();
  readonly #checkoutSwap = new FolderSwap([[this.#checkout, this.#checkout]]);
  /** The keys that say how the rules are to be read. */
  readonly #reading: { paths?: JsonObject; exactIntegers?: true } = {};
  #bytes = 0;
  /** What was redacted and where, for people: `call of "read": result.content[0].text (password)`. */
  readonly hidden = new Set<string>();

  constructor(private readonly options: RecordOptions) {}

  /** True where the row was of use. */
  add(row: Row): boolean {
    const ended = this.#tasks.take(row).filter(({ call, task }) =>
      task.ending && this.addReply("tools/call", { params: call, ...task.ending })
    );
    return this.#addOwn(row) || ended.length > 0;
  }

  /** Tells of the tasks that never gave a result. */
  end(): void {
    for (const { call, task } of this.#tasks.open) {
      const why = task.cancelledByClient || task.status === "cancelled"
        ? "was cancelled"
        : task.gone
        ? "had expired"
        : "gave no result";
      this.options.warn(`A call of ${quote(call.name)} is left out: its task ${why}.`);
    }
  }

  #addOwn(row: Row): boolean {
    if (!isRecordable(row) || (this.options.catalogOnly && REQUESTS.includes(row.event))) return false;
    const reply = replyOf(row);
    if (reply.result || reply.error) return this.addReply(row.event, reply);
    if (row.event === "tools/call") {
      this.options.warn(`A call of ${quote(row.tool)} is left out: ${row.error ?? "its row has no answer."}`);
    }
    return false;
  }

  addReply(method: string, given: Reply): boolean {
    if (this.#bytes > MAX_BYTES) return false;
    const { params, result, error } = withoutSecrets(given, this.options.secrets ?? []);
    const subject = method === "tools/call" ? `call of ${quote(params.name)}` : method;
    const kept = { arguments: params.arguments, result: result && withoutEnvelope(result), error };
    for (const { path, names } of hiddenIn(kept)) {
      this.hidden.add(`${subject}: ${path}${names.length > 0 ? ` (${names.join(", ")})` : ""}`);
    }
    if (HANDSHAKES.includes(method)) return result !== undefined && this.#addHandshake(result);
    const list = LISTS.get(method);
    if (list) return this.#grewBy(this.#listings.add(list, result ?? {}));
    // The client repeats such a request with its answers, and that one is recorded.
    if (result?.resultType === "input_required") return false;
    const handle = method === "tools/call" && handleIn(given.result);
    if (handle) {
      this.#tasks.begin(handle, params);
      return false;
    }
    const reply = { params, error, result: kept.result };
    if (method === "tools/call") return this.#addCall(reply);
    return this.#contents.add(method, reply) && this.#grewBy([reply]);
  }

  /** The mock file's content. */
  document(): JsonObject {
    const tools = this.#tools();
    const sections = {
      resources: this.#contents.resources(this.#listings.of("resources")),
      resourceTemplates: [...this.#listings.of("resourceTemplates").values()],
      prompts: this.#contents.prompts(this.#listings.of("prompts")),
      rules: this.#calls.rules((tool) => tools.has(tool)),
    };
    const filled = Object.entries(sections).filter(([, entries]) => entries.length > 0);
    return {
      format: 1,
      ...this.#server,
      recorded: true,
      ...this.#reading,
      tools: [...tools.values()],
      ...Object.fromEntries(filled),
    };
  }

  counts(): Record<"tools" | "resources" | "prompts" | "calls", number> {
    const { tools, resources = [], prompts = [] } = this.document() as Record<string, unknown[] | undefined>;
    return {
      tools: tools!.length,
      resources: resources.length,
      prompts: prompts.length,
      calls: this.#calls.count,
    };
  }

  #tools(): Map<string, JsonObject> {
    const tools = new Map(this.#listings.of("tools"));
    for (const [name, names] of this.#called) {
      if (!tools.has(name)) tools.set(name, inferredTool(name, names));
    }
    return tools;
  }

  #addHandshake(result: JsonObject): boolean {
    const { name, version } = serverInfoOf(result);
    const texts = Object.entries({ name, version, instructions: result.instructions });
    this.#server = Object.fromEntries(texts.filter(([, text]) => asString(text)));
    return true;
  }

  #addCall(reply: Reply): boolean {
    const { params, result, error } = reply;
    const tool = asString(params.name);
    if (!tool) return false;
    const args = asObject(params.arguments);
    const failure = asString(error?.message) ?? (result?.isError ? resultText(result) : "");
    if (!NO_SUCH_TOOL.test(failure)) {
      this.#called.set(tool, new Set([...this.#called.get(tool) ?? [], ...Object.keys(args)]));
    }
    if (this.#calls.add(tool, args, reply, this.#listings.of("tools").get(tool))) this.#grewBy([reply]);
    if (this.#checkoutSwap.isIn(reply)) this.#reading.paths = { [this.#checkout]: "." };
    if (holdsLongInteger(args)) this.#reading.exactIntegers = true;
    return true;
  }

  #grewBy(entries: object[]): boolean {
    this.#bytes += entries.length && new Blob([JSON.stringify(entries)]).size;
    if (this.#bytes > MAX_BYTES) {
      this.options.warn(
        `The recording is past its limit of ${formatBytes(MAX_BYTES)}. Nothing more is added.`,
      );
    }
    return entries.length > 0;
  }
}
