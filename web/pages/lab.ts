import type { ConnectionInfo } from "../../mcp/http/incoming-request.ts";
import type { McpServer } from "../../mcp/server.ts";
import type { ModelSettings } from "../../mock/model/endpoint.ts";
import type { LiveMock } from "../../mock/server/live.ts";
import type { Store } from "../../store/store.ts";
import type { WikipediaOptions } from "../../tools/wikipedia/articles.ts";
import type { Fetch } from "../../mcp/capture.ts";
import type { Handler } from "../listen.ts";
import { baseOf } from "./shell.ts";

/** What the pages know of the lab that serves them. */
export interface Lab {
  handler: Handler;
  server: McpServer;
  model: ModelSettings;
  live?: LiveMock;
  store: Store;
  wikipedia: WikipediaOptions;
  token?: string;
}

export interface Visitor {
  scope: string;
  /** The lab's origin as the browser reached it. */
  origin: string;
  info?: ConnectionInfo;
}

export type PageEnv = { Bindings: Visitor };

/** Pages reach the lab's endpoints as any client does, so rules, faults, limits and the trace all apply. */
export function endpointOf(
  { handler, token }: Lab,
  { scope, origin, info }: Visitor,
  path: "/mcp" | "/v1",
  messageId?: string,
): { url: string; fetch: Fetch } {
  return {
    url: `${origin}${baseOf(scope)}${path}`,
    fetch(request): ReturnType<Fetch> {
      if (token) request.headers.set("x-lab-token", token);
      if (messageId) request.headers.set("x-message-id", messageId);
      return handler(request, info);
    },
  };
}

/** The turn that has this row, or else the list of the chat's turns. */
export function tracePath(scope: string, chatId: string, row?: number): string {
  return `${baseOf(scope)}/traces${row ? `/${row}` : `?q=${encodeURIComponent(chatId)}`}`;
}

/** Home, with the result of a call from a tool's form. `q` is the search that found the tool. */
export function trialPath(scope: string, chatId: string, q?: string): string {
  return `${baseOf(scope)}/?${new URLSearchParams({ call: chatId, ...q && { q } })}#result`;
}
