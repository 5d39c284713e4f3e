// Written by `deno task schema`.
export interface Settings {
  /** the address to listen on */
  host?: string;
  /** the port to listen on; 0 picks a free one */
  port?: number;
  /** require this token */
  token?: string;
  /** further names that the Host header may have */
  allowHost?: string[];
  /** origins whose pages may call the lab */
  corsOrigin?: string[];
  /** append a row for each exchange to this JSON Lines file */
  log?: string;
  /** write what long rows repeat only once in the log */
  compact?: boolean;
  /** rotate the log at this size */
  logMaxMb?: number;
  /** how many rotated logs to keep */
  logKeep?: number;
  /** room for the newest rows */
  traceMb?: number;
  /** print no line for each exchange */
  quiet?: boolean;
  /** keep the text of users' messages out of the model wire's rows */
  omitUserText?: boolean;
  /** the largest MCP request */
  maxRequestMb?: number;
  /** a mock file, served by default on stdio or else on port 8080 */
  schema?: string;
  /** an OpenAPI 3 spec, whose GET operations are served as tools */
  openapi?: string;
  /** answer those tools with real GETs to this loopback URL */
  baseUrl?: string;
  /** a file with a sequence of answers */
  fixtures?: string;
  /** what answers where no rule does: static, fixtures or llm (default: fixtures, else static) */
  strategy?: "static" | "fixtures" | "llm";
  /** llm: the model's endpoint (default: Anthropic's API) */
  model?: string;
  /** llm: the API that it speaks, named as for chat --api */
  api?: string;
  /** llm: the model (default: the only one listed, or Claude Haiku 4.5) */
  llmModel?: string;
  /** llm: the key (default: from the API's own variable) */
  llmApiKey?: string;
  /** llm: add each answer to this JSON file of fixtures */
  saveFixtures?: string;
  /** all sessions share one place in the fixtures */
  sharedSequence?: boolean;
  /** the largest mock file */
  maxFileMb?: number;
  /** built-in catalogs: real-estate, wikipedia, qa, inventory, conformance (default: real-estate,wikipedia) */
  tools?: ("real-estate" | "wikipedia" | "qa" | "inventory" | "conformance")[];
  /**
   * the MCP revisions to speak
   *
   * @minItems 1
   */
  revisions?: ("2024-11-05" | "2025-03-26" | "2025-06-18" | "2025-11-25" | "2026-07-28")[];
  /** refuse "2024" for an integer */
  strict?: boolean;
  /** report an unknown tool as an isError result or as a protocol error (default: by revision) */
  unknownTool?: "result" | "error";
  /** split lists into pages of this size */
  pageSize?: number;
  /** seconds to wait before each tool call */
  toolDelay?: number;
  /** make MCP clients log in, at a mock authorization server that approves everyone */
  oauth?: boolean;
  /** oauth: the hosts from which clients' metadata documents may be fetched */
  oauthClientHost?: string[];
  /** the key that signs session ids and OAuth tokens (default: random) */
  sessionSecret?: string;
  /** seconds until a session expires */
  sessionTtl?: number;
  /** share state and rows with other instances, through this Postgres URL */
  database?: string;
  /** how long the database keeps rows and state */
  retentionDays?: number;
  /** the deepest JSON nesting */
  maxDepth?: number;
  /** answer the Wikipedia tools from this file, offline */
  wikipediaFixture?: string;
  /** seconds that an article stays cached */
  wikiCacheTtl?: number;
  /** how many articles stay cached */
  wikiCacheSize?: number;
  /** Wikipedia fetches a minute for each client; 0 is no limit */
  wikiFetchLimit?: number;
  /** the User-Agent sent to Wikipedia */
  wikiUserAgent?: string;
  /** the name of the mock model */
  modelName?: string;
  /** append the mock model's rows to this file, and not to the log */
  modelLog?: string;
  /** the largest model request */
  maxModelRequestMb?: number;
  /** the mock model answers the Markdown headings in this folder */
  corpus?: string;
  /** serve the QA tools from test_cases.json and bugs.json in this folder */
  qaData?: string;
  /** serve five read-only tools for each resource family in this file */
  inventory?: string;
  /** add the tool catalog_search */
  search?: boolean;
  /** list only catalog_search, and catalog_call to run what it finds */
  searchOnly?: boolean;
  /** search by meaning too, with this OpenAI-compatible endpoint */
  embeddings?: string;
  /** its model (default: the only one listed) */
  embeddingsModel?: string;
  embeddingsKey?: string;
}

export interface Rule {
  /** The tool whose calls this rule answers. */
  tool: string;
  /** A deep subset of the arguments. Operators: $regex, $contains, $in, $not, $exists, $gt, $gte, $lt, $lte. */
  arguments?: {
    [k: string]: unknown;
  };
  /** Match only where there are no further arguments. */
  exact?: boolean;
  /** Match only the nth call of this tool. */
  call?: number;
  /** The rule is used up after so many matches. */
  times?: number;
  /** Match only in this scenario state. A scenario begins in "start". */
  state?: string;
  /** The scenario state after this rule has matched. */
  setState?: string;
  /** Match only once rules have set all of these flags. */
  requires?: string[];
  /** Match only while no rule has set any of these flags. */
  unless?: string[];
  /** The flag that this rule sets when it matches, as a write does. */
  sets?: string;
  /** Answer with this JSON, as text and as structured content. {{arguments.id}} stands for an argument. */
  data?: unknown;
  /** Answer with this text. */
  text?: string;
  /** Answer with these content blocks. */
  content?: {
    type: string;
    [k: string]: unknown;
  }[];
  /** Answer with an isError result that has this text. */
  error?: string;
  /** Answer with this JSON-RPC error. */
  rpcError?: {
    code: number;
    message: string;
    data?: unknown;
  };
  /** Answer with this whole result, verbatim and without placeholders. */
  result?: {
    [k: string]: unknown;
  };
  /** Let the tool answer as it would without rules. */
  passThrough?: true;
  /** Run the call as a task, for a client that can take one. */
  task?: {
    /** How long the call takes. */
    ms?: number;
    /** How often the client is told to poll. Default: 250 */
    pollMs?: number;
    /** How long the task is kept. With less than ms, it expires unfinished. */
    ttlMs?: number;
    /** The status message while it works. */
    message?: string;
    /** In place of an answer: the server cancels the task, and gives this reason. */
    cancelled?: string;
  };
}

export interface Fault {
  /**
   * delay: Waits, then answers as usual.
   * hang: Never answers.
   * toolError: Answers with an isError result.
   * rpcError: Answers with a JSON-RPC error.
   * httpStatus: Answers with an HTTP error status, and Retry-After if given.
   * unauthorized: Answers 401 with WWW-Authenticate.
   * expiredSession: Ends the session, and answers 404.
   * droppedStream: Does the work, then breaks the connection in the middle of the reply.
   * truncatedJson: Does the work, then sends only the first half of the reply's JSON.
   * invalidResult: Sends a result that breaks the tool's output schema, or else the protocol's.
   * structuredOnly: Sends structuredContent and no content, which a client that reads only text loses.
   * changedTools: Removes, adds or redefines tools, and announces it.
   * noRegistration: Offers no dynamic client registration.
   * wrongResource: Names another server as the resource in its metadata.
   * wrongAudience: Issues tokens for another server, and then refuses them.
   * expiredToken: Makes the request's access token expire, and answers 401.
   * refusedRefresh: Does as expiredToken does, and refuses every refresh.
   * stepUp: Answers 403 until the client has logged in with a further scope.
   * insufficientScope: Answers 403 for a scope that no login is granted.
   */
  fault:
    | "delay"
    | "hang"
    | "toolError"
    | "rpcError"
    | "httpStatus"
    | "unauthorized"
    | "expiredSession"
    | "droppedStream"
    | "truncatedJson"
    | "invalidResult"
    | "structuredOnly"
    | "changedTools"
    | "noRegistration"
    | "wrongResource"
    | "wrongAudience"
    | "expiredToken"
    | "refusedRefresh"
    | "stepUp"
    | "insufficientScope";
  /** The tool whose calls meet it. Default: every tool */
  tool?: string;
  /** The method that meets it. Default: tools/call */
  method?: string;
  /** Which of those requests meet it, counted from 1. Default: every one */
  call?: number | number[];
  /** The share of those requests that meet it, from 0 to 1 */
  rate?: number;
  /** With rate: the same seed picks the same requests */
  seed?: number | string;
  /** delay: how long, in milliseconds. Default: 1000 */
  ms?: number;
  /** The text of the error */
  message?: string;
  /** rpcError: the code. Default: -32603 */
  code?: number;
  /** rpcError: the error's data */
  data?: unknown;
  /** httpStatus: the status. Default: 503 */
  status?: number;
  /** httpStatus: the Retry-After header, as seconds or an HTTP date */
  retryAfter?: number | string;
  /** changedTools: the tools that go. Default, without add: the fault's tool */
  remove?: string[];
  /** changedTools: definitions of new tools, or new definitions of present ones */
  add?: {
    name: string;
    [k: string]: unknown;
  }[];
  /** stepUp, insufficientScope: the OAuth scope that the request needs. Default: mcp:write */
  scope?: string;
}

export interface Reply {
  /** Text that the user's last message contains, in any case, or a pattern such as {$regex: …}. */
  user?:
    | string
    | {
      [k: string]: unknown;
    };
  /** Reply once this tool's result is back. Without it, reply to the user's message itself. */
  afterTool?: string;
  /** With afterTool: whether the tool failed, or text that its error contains, or a pattern for that. */
  error?:
    | boolean
    | string
    | {
      [k: string]: unknown;
    };
  /** With afterTool: text that the result contains, in any case, or a pattern for its text or its JSON. */
  result?:
    | string
    | {
      [k: string]: unknown;
    }
    | unknown[];
  /** Only the lab's own chat client gets this reply. A downloaded turn has such replies beside its recording. */
  onlyFor?: "chat";
  /**
   * The tool calls that the model makes.
   *
   * @minItems 1
   */
  calls?: {
    /** The server's name for the tool. A client's prefix or suffix is added as offered. */
    tool: string;
    /** The arguments, as they are. */
    arguments?: {
      [k: string]: unknown;
    };
  }[];
  /** What the model says. */
  text?: string;
}
