export interface FaultKind {
  description: string;
  /** The stage of a chat turn that breaks when a tool call meets the fault, and the client does not recover. */
  stage: "connect" | "execute" | "deliver" | null;
  /** The keys that only some faults take. */
  options: readonly string[];
  /** It changes a tool's result, so it has no meaning for another method. */
  toolsOnly?: boolean;
  /** What stands in for it on stdio, where it cannot happen as described. */
  onStdio?: string;
}

const KINDS = {
  delay: { description: "Waits, then answers as usual", stage: null, options: ["ms"] },
  hang: { description: "Never answers", stage: "execute", options: [] },
  toolError: {
    description: "Answers with an isError result",
    stage: "execute",
    options: ["message"],
    toolsOnly: true,
  },
  rpcError: {
    description: "Answers with a JSON-RPC error",
    stage: "execute",
    options: ["code", "message", "data"],
  },
  httpStatus: {
    description: "Answers with an HTTP error status, and Retry-After if given",
    stage: "execute",
    options: ["status", "retryAfter", "message"],
    onStdio: "a JSON-RPC error that names the status",
  },
  unauthorized: {
    description: "Answers 401 with WWW-Authenticate",
    stage: "connect",
    options: ["message"],
    onStdio: "a JSON-RPC error that names the status",
  },
  expiredSession: {
    description: "Ends the session, and answers 404",
    stage: "connect",
    options: [],
    onStdio: "a JSON-RPC error for every request until the next initialize",
  },
  droppedStream: {
    description: "Does the work, then breaks the connection in the middle of the reply",
    stage: "execute",
    options: [],
    onStdio: "half a line, and then the server exits",
  },
  truncatedJson: {
    description: "Does the work, then sends only the first half of the reply's JSON",
    stage: "execute",
    options: [],
  },
  invalidResult: {
    description: "Sends a result that breaks the tool's output schema, or else the protocol's",
    stage: "execute",
    options: [],
  },
  structuredOnly: {
    description: "Sends structuredContent and no content, which a client that reads only text loses",
    stage: "deliver",
    options: [],
    toolsOnly: true,
  },
  changedTools: {
    description: "Removes, adds or redefines tools, and announces it",
    stage: "execute",
    options: ["remove", "add"],
  },
} as const satisfies Record<string, FaultKind>;

export type FaultName = keyof typeof KINDS;

/** Every fault, by the name that a mock file gives it. */
export const FAULT_KINDS: Readonly<Record<FaultName, FaultKind>> = KINDS;

export interface OAuthFaultKind extends Pick<FaultKind, "description" | "options"> {
  /** It spoils the login, so it aims at no request. */
  wholeLogin?: boolean;
}

const OAUTH_KINDS = {
  noRegistration: { description: "Offers no dynamic client registration", options: [], wholeLogin: true },
  wrongResource: {
    description: "Names another server as the resource in its metadata",
    options: [],
    wholeLogin: true,
  },
  wrongAudience: {
    description: "Issues tokens for another server, and then refuses them",
    options: [],
    wholeLogin: true,
  },
  expiredToken: { description: "Makes the request's access token expire, and answers 401", options: [] },
  refusedRefresh: { description: "Does as expiredToken does, and refuses every refresh", options: [] },
  stepUp: {
    description: "Answers 403 until the client has logged in with a further scope",
    options: ["scope"],
  },
  insufficientScope: { description: "Answers 403 for a scope that no login is granted", options: ["scope"] },
} as const satisfies Record<string, OAuthFaultKind>;

export type OAuthFaultName = keyof typeof OAUTH_KINDS;

/** The faults that need `--oauth`. Their effects are in `mock/auth/`. */
export const OAUTH_FAULT_KINDS: Readonly<Record<OAuthFaultName, OAuthFaultKind>> = OAUTH_KINDS;

export function isOAuthFault(name: string): name is OAuthFaultName {
  return Object.hasOwn(OAUTH_KINDS, name);
}
