import type { Refusal } from "../door.ts";

const PAGES = /^\/((c|traces|_lab\/assets)(\/|$)|(wiki|login)$)/;
const NEVER_PAGES = /^\/(health$|_lab(\/|$))/;

/** Whether a request is for the pages. It imports none of them, so a lab that only serves MCP never loads them. */
export function isPage(request: Request, path: string): boolean {
  const accept = request.headers.get("accept") ?? "";
  if (path === "/") return !accept.includes("json") || /text\/html|\*\/\*/.test(accept);
  if (PAGES.test(path) || (path.startsWith("/api/") && request.method === "POST")) return true;
  // A person who has lost their way gets a page that leads back.
  return wantsPage(request) && !NEVER_PAGES.test(path);
}

export function wantsPage(request: Request): boolean {
  return request.headers.get("accept")?.includes("text/html") ?? false;
}

export function nothingAt(path: string): Refusal {
  const message = `There is nothing at ${path}. The MCP endpoint is /mcp, and the model is under /v1.`;
  return { status: 404, message };
}
