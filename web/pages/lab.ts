import type { ConnectionInfo } from "../../mcp/http/visit.ts";
import type { McpServer } from "../../mcp/server.ts";
import type { ModelSettings } from "../../mock/model/endpoint.ts";
import type { Store } from "../../store/store.ts";
import type { WikipediaOptions } from "../../tools/wikipedia/articles.ts";
import type { Fetch } from "../../trace/capture.ts";
import type { Handler } from "../listen.ts";
import { baseOf } from "./shell.ts";

/** What the pages know of the lab that serves them. */
export interface Lab {
  handler: Handler;
  server: McpServer;
  model: ModelSettings;
  store: Store;
  wikipedia: WikipediaOptions;
  token?: string;
}

export interface Visitor {
  scope: string;
  info?: ConnectionInfo;
}

export type PageEnv = { Bindings: Visitor };

/** Pages reach the lab's endpoints as any client does, so rules, faults, limits and the trace all apply. */
export function endpointOf(
  { handler, token }: Lab,
  { scope, info }: Visitor,
  path: "/mcp" | "/v1",
  messageId?: string,
): { url: string; fetch: Fetch } {
  return {
    url: `http://localhost${baseOf(scope)}${path}`,
    fetch(request): ReturnType<Fetch> {
      if (token) request.headers.set("x-lab-token", token);
      if (messageId) request.headers.set("x-message-id", messageId);
      return handler(request, info);
    },
  };
}

export function tracePath(scope: string, chatId: string): string {
  return `${baseOf(scope)}/traces?q=${encodeURIComponent(chatId)}`;
}
