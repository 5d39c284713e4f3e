import { asObject, asString } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { withHeadersOf } from "../../mcp/client/connect.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { ServerError } from "../../mcp/client/errors.ts";
import { labelOf } from "../../mcp/client/http-faults.ts";
import { isStateless } from "../../mcp/revisions.ts";
import type { ClientWith } from "../../clients/client.ts";
import { listOf } from "../finding.ts";
import { checkChallenge } from "./auth.ts";
import { checkNegotiation, meetInEachEra, type ServerOptions } from "./eras.ts";
import { type DoctorFinding, found } from "./finding.ts";
import type { Heard, Meeting } from "./meeting.ts";
import { collect } from "./probe.ts";
import { checkReplies } from "./replies.ts";
import { checkSession } from "./sessions.ts";
import { entriesOf } from "./tools.ts";

/** A server or a mock file, with what is wrong with it apart from its tools. */
export interface Patient {
  name?: string;
  version?: string;
  /** One for each era that it speaks. */
  revisions: string[];
  /** Absent where they could not be listed. */
  tools?: unknown[];
  /** The listing in 2026-07-28, which may hold what the other does not. */
  statelessTools?: unknown[];
  overStdio?: boolean;
  pages?: number;
  findings: DoctorFinding[];
}

/** These say that no MCP server is behind the URL. */
const NOBODY_THERE = [404, 405, 502, 503, 504];

/** Checks all but the tools themselves, and calls none. It throws where no MCP server answers. */
export async function examineServer(
  target: Target,
  options: ServerOptions,
  client?: ClientWith<"doctor">,
): Promise<Patient> {
  options = withHeadersOf(target, options);
  const meetings = await meetInEachEra(target, options);
  const findings = meetings.flatMap((meeting) => [
    ...checkFailure(meeting),
    ...checkTransport(meeting),
    ...checkReplies(meeting),
    ...checkListing(meeting, client),
  ]);
  // Today's clients shake hands, so that era's listing is the one that they see.
  const main = meetings.at(-1)!;
  const { connection, heard } = main;
  const revisions = meetings.flatMap((meeting) => meeting.connection?.revision ?? []);
  if (connection?.transport) {
    const message =
      "The server speaks the old HTTP+SSE transport, which is deprecated and which some clients lack.";
    findings.push(found("old_transport", "initialize", message, { severity: "note" }));
  } else if (connection && !isStateless(connection.revision)) {
    findings.push(...await checkNegotiation(target, options));
    const opening = heard.find(({ method, reply }) => method === "initialize" && reply?.result)?.http;
    if (opening) findings.push(...await collect(checkSession(opening.request, connection.revision, options)));
  } else if (connection && !options.revision) {
    findings.push(found("stateless_only", "initialize", `The server speaks only ${connection.revision}.`));
  }
  const seen = heard.findLast(({ http }) => http?.request.method === "POST")?.http;
  if (seen) findings.push(...await collect(checkChallenge(seen, options, client)));
  return {
    name: asString(connection?.serverInfo.name),
    version: asString(connection?.serverInfo.version),
    revisions,
    tools: (main.listing ?? meetings[0]!.listing)?.items,
    statelessTools: meetings.find(({ connection }) => connection && isStateless(connection.revision))?.listing
      ?.items,
    overStdio: !("url" in target),
    pages: pagesOf(main).length,
    findings: [...findings, ...compareEras(meetings)],
  };
}

function checkFailure({ failure, connection, heard }: Meeting): DoctorFinding[] {
  if (!failure) return [];
  const path = connection ? "tools/list" : "initialize";
  const { message } = failure;
  if (failure instanceof ServerError) {
    if (connection && failure.code === -32601 && !connection.capabilities.tools) {
      return [found("no_tools", path, "The server declares no tools.", { severity: "note" })];
    }
    return [found(connection ? "list_failed" : "handshake_failed", path, message)];
  }
  const { kind, status = 0 } = failure;
  if (status === 401 || status === 403) {
    return [found(connection ? "auth_after_handshake" : "auth_required", path, message)];
  }
  if (connection) return [found("list_failed", path, message)];
  if (kind === "old_transport") return [found("old_transport", path, message)];
  if (status >= 300 && status < 400) return [found("redirect", path, message, { severity: "error" })];
  const refusedNotice = heard.some(({ method, http }) =>
    method === "notifications/initialized" && http?.response?.status === status
  );
  if (refusedNotice) return [found("notification_refused", "notifications/initialized", message)];
  const answered = kind === "revision" || (kind === "status" && !NOBODY_THERE.includes(status)) ||
    (kind === "reply" && heard.some(({ reply }) => reply?.jsonrpc));
  if (answered) return [found("handshake_failed", path, message)];
  throw failure;
}

function* checkTransport({ heard, noise, connection }: Meeting): Generator<DoctorFinding> {
  if (noise) yield found("stdout_noise", "stdout", noise);
  const moved = heard.find(({ http }) => [307, 308].includes(http?.response?.status ?? 0))?.http;
  const place = moved && URL.parse(moved.response!.headers?.location ?? "", moved.request.url);
  if (!connection || !place) return;
  const message = `Requests get HTTP ${moved.response!.status} to ${
    labelOf(place)
  }, which some clients do not follow.`;
  yield found("redirect", "POST", message);
}

function* checkListing(meeting: Meeting, client?: ClientWith<"doctor">): Generator<DoctorFinding> {
  const { listing, connection } = meeting;
  if (!listing) return;
  const pages = pagesOf(meeting).map(({ reply }) => asObject(reply!.result));
  const path = "tools/list result.nextCursor";
  if (listing.incomplete) yield found("paging_broken", path, listing.incomplete);
  else if (pages.at(-1)?.nextCursor === "") {
    yield found("empty_cursor", path, 'The last page has the nextCursor "".');
  }
  if (listing.items.length > 0 && !connection!.capabilities.tools) {
    yield found(
      "tools_undeclared",
      "capabilities.tools",
      "The server lists tools, and does not declare them.",
    );
  }
  const read = pages.slice(0, client?.doctor.maxPages ?? 1).flatMap(({ tools }) =>
    Array.isArray(tools) ? tools : []
  );
  if (read.length >= listing.items.length || (client && !client.doctor.maxPages)) return;
  const share = `${read.length} of ${plural(listing.items.length, "tool")}`;
  yield client
    ? found(
      "pages_unread",
      path,
      `${client.product} reads ${plural(client.doctor.maxPages!, "page")}, and so sees ${share}.`,
    )
    : found("pages_unread", path, `A client that reads only the first page sees ${share}.`, {
      severity: "note",
    });
}

function pagesOf({ heard }: Meeting): Heard[] {
  return heard.filter(({ method, reply }) => method === "tools/list" && reply?.result);
}

function compareEras(meetings: Meeting[]): DoctorFinding[] {
  const [newer, older] = meetings.map(({ listing }) =>
    listing && !listing.incomplete && new Set(entriesOf(listing.items).map(({ name }) => name))
  );
  const odd = newer && older ? [...newer.symmetricDifference(older)] : [];
  return odd.length > 0 ? [found("eras_differ", "tools", `Only one revision lists ${listOf(odd)}.`)] : [];
}
