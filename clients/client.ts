import type { JsonObject } from "../base/json.ts";
import type { Provider } from "../wires/providers/providers.ts";
import type { OfferedTool, Round } from "../wires/round.ts";
import type { ClientConfig, Wiring } from "./config.ts";
import type { LaunchRules, SettingsRules } from "./settings/rules.ts";

/** All that the lab knows of one client. A command offers the clients that have the part it needs. */
export interface Client {
  id: string;
  product: string;
  /** Other names for it. Case, spaces and punctuation never matter. */
  aliases?: string[];
  /** The name under which the model is offered a server's tool. */
  toolName(server: string, tool: string): string;
  /** What stands between the two, where the server's name comes last. */
  suffixDelimiter?: string;
  /** Of a coding agent: enough of the tools that it brings along to know it by, in lower case. */
  ownTools?: string[];
  templates?: Templates;
  config?: ConfigRules;
  settings?: SettingsRules;
  launch?: LaunchRules;
  doctor?: DoctorRules;
  page?: PageRules;
  /** Absent for an application. An application may be built on a framework, and either on an SDK. */
  kind?: "framework" | "sdk";
  recognises?: ClientSigns;
  /** Its own setting for an anti-pattern, by id. Each finishes a sentence that begins "In PRODUCT,". */
  fixes?: Record<string, string>;
}

/** Any one of these, on either wire, shows the client. */
export interface ClientSigns {
  /** The name in MCP's `clientInfo`. */
  clientInfo?: RegExp;
  userAgent?: RegExp;
  /** The name of a request header, in lower case. */
  header?: RegExp;
  systemPrompt?: RegExp;
}

export type ClientPart = "config" | "settings" | "launch" | "doctor" | "page";
export type ClientWith<Part extends ClientPart> = Client & Required<Pick<Client, Part>>;

/** The wording that a client puts around the user's words. Each function gives undefined for any other wording. */
export interface Templates {
  /** Fixed phrases that the functions go by, which `--omit-user-text` keeps. They have no capturing group. */
  markers: RegExp[];
  /** Whether a request is the client's own job, such as naming the chat. */
  isJob?(prompt: string, headers: Record<string, string>): boolean | undefined;
  /** How the mock model answers that job, for a chat with this topic and title. */
  jobReply?(prompt: string): ((topic: string, title: string) => JsonObject) | undefined;
  /** The tools of a request that lists them in its system prompt. */
  promptedTools?(round: Round): OfferedTool[] | undefined;
  /** The user's own words in such a request. */
  queryIn?(text: string): string | undefined;
  /** Takes apart a message into which tools' results were pasted. */
  splitSources?(text: string): PastedResults | undefined;
}

export interface PastedResults {
  prompt: string;
  sources: { tool: string; arguments: undefined; text: string }[];
}

export interface ConfigRules {
  write(wiring: Wiring): ClientConfig | Promise<ClientConfig>;
  /** It cannot be pointed at another model. */
  hasOwnModel?: boolean;
  /** Given no URL, it starts the lab over stdio. */
  startsServer?: boolean;
}

export interface DoctorRules {
  /** Whose models it can offer tools to. */
  providers: Provider[];
  /** The client itself refuses a server that lists any other name. */
  legalName?: RegExp;
  /** The schema that the provider gets, where that is not the listed one. */
  schemaFor?(schema: JsonObject, provider: Provider): JsonObject;
  /** How many pages of `tools/list` it reads. Absent where no limit is known. */
  maxPages?: number;
  /** Findings of `doctor` that hold only for older releases, with the first release that is free of each. */
  mendedIn?: Record<string, string>;
  /** It probes without its configured headers, and takes a Bearer challenge for OAuth. */
  probesForOAuth?: boolean;
}

/** Where things are on a client's page, as CSS selectors. */
export interface PageRules {
  login: { email: string; password: string; submit: string };
  /** The button that closes what covers the page on a first visit. */
  dismiss?: string;
  composer: string;
  send: string;
  /** Shows while a reply is being written. */
  busy: string;
  /** One for each reply, and never the user's own message. */
  reply: string;
  /** The parts of a reply that are not the answer, such as a call's arguments. */
  asides: string;
  /** What the client itself says outside the reply, such as that a server could not be reached. */
  notices: string;
  /** Finds the chat's id in the path of the page's URL. */
  chatPath: RegExp;
}
