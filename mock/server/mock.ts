import type { JsonObject } from "../../base/json.ts";
import type {
  Awaitable,
  CallContext,
  Prompt,
  Resource,
  ResourceTemplate,
  ToolDefinition,
  ToolResult,
} from "../../mcp/catalog.ts";
import type { JudgeEntry } from "../judge/script-schema.ts";
import type { LocatedConversation } from "../model/replay/schema.ts";
import type { ScriptedReply } from "../model/script-schema.ts";
import type { Expectation } from "../verify/schema.ts";
import type { PlantedFault } from "./faults/schema.ts";
import type { Rule } from "./rules/schema.ts";

/** `source` is `file:line`. */
export type Located<T> = T & { source: string };

/** Mock files, checked and merged. Nothing in it changes: counters and places live in the store. */
export interface Mock {
  server: { name?: string; version?: string; instructions?: string };
  /** False where the files only script the built-in catalogs. */
  standalone: boolean;
  /** Each folder that the rules name, and where it is now. */
  paths?: Record<string, string>;
  tools: MockTool[];
  resources: Scripted<Resource, ResourceScript>[];
  resourceTemplates: Scripted<ResourceTemplate, ResourceScript>[];
  prompts: Scripted<Prompt, { messages?: JsonObject[]; replies?: PromptReply[] }>[];
  sequence: Located<Fixture>[];
  rules: Located<Rule>[];
  faults: Located<PlantedFault>[];
  model: Located<ScriptedReply>[];
  conversations: LocatedConversation[];
  /** The other members have their entries too, as if they were one server. */
  servers: RecordedServer[];
  judge: Located<JudgeEntry>[];
  expect: Located<Expectation>[];
}

export interface RecordedServer {
  label: string;
  url?: string;
  transport?: "sse";
  /** Its file has further servers or tools, so it is not the same as all of them served as one. */
  isPart: boolean;
}

export interface MockTool {
  /** As advertised. */
  definition: ToolDefinition;
  outputExample?: unknown;
  /** As written, even where clients could not take it. */
  outputSchema?: JsonObject;
  /** Its file has `verbatim: true`. */
  verbatim?: boolean;
  /** Its file has `recorded: true`. */
  recorded?: boolean;
  /** Only for a tool that no file defines: how it answers when nothing else does. */
  own?: (args: JsonObject, context: CallContext) => Awaitable<ToolResult>;
}

export interface Fixture {
  tool: string;
  input?: JsonObject | null;
  output: unknown;
}

export interface PromptReply {
  arguments?: JsonObject;
  result: JsonObject;
}

export interface ResourceScript {
  text?: string;
  blob?: string;
}

type Scripted<Served extends { definition: unknown }, Script> = Pick<Served, "definition"> & Script & {
  recorded?: boolean;
};

/** One way to answer a call. Undefined passes it to the next. */
export type Answerer = (
  tool: MockTool,
  args: JsonObject,
  context: CallContext,
) => Awaitable<ToolResult | undefined>;
