import type { Provider } from "../../wires/providers/providers.ts";

/** An error breaks a client or a provider. A warning breaks some, or harms the choice of tool. A note fails nothing. */
export type Severity = "error" | "warning" | "note";

export interface DoctorFinding {
  severity: Severity;
  id: string;
  /** A place in the listing, such as `tools[3].inputSchema.properties.tags`, or the request that showed it. */
  path: string;
  message: string;
  fix: string;
  tool?: string;
  /** Who would refuse it. */
  providers?: Provider[];
  /** `file:line:col` in a mock file or a client's config file. */
  source?: string;
}

/** Every check but the providers' own, which are in providers.ts. */
const CHECKS = {
  handshake_failed: [
    "error",
    "Answer initialize, or server/discover. The server's log may say why it did not.",
  ],
  old_transport: ["error", "Serve Streamable HTTP, or give the URL at which the server does."],
  version_refused: ["error", "Answer an unknown revision with the newest that the server speaks."],
  version_echoed: ["warning", "Answer with a revision that the server speaks, not whichever was asked for."],
  stateless_only: ["note", "Also answer initialize, if clients that predate 2026-07-28 are to connect."],
  redirect: ["warning", "Give clients the final URL, or serve MCP at both."],
  auth_required: ["error", "Run login, or send credentials with -H. Nothing behind the login was checked."],
  auth_after_handshake: [
    "error",
    "Run login, or send credentials with -H. Challenge the first request, so that clients log in.",
  ],
  auth_challenge_missing: ["warning", "Send WWW-Authenticate with each 401."],
  oauth_metadata_missing: [
    "note",
    "If the server takes a fixed key, set requiresOAuth: false in LibreChat. For OAuth, serve the metadata.",
  ],
  oauth_discovery: ["error", "Serve metadata that fits the server's URL and its authorization server."],
  oauth_registration: ["warning", "Turn on dynamic client registration, or register each client by hand."],
  oauth_audience: [
    "error",
    "Get a token that was asked for with this server's URL as resource, and has it as its audience.",
  ],
  oauth_scope: ["error", "Log in again, and ask for the scope that the server needs."],
  oauth_refresh: ["error", "Refresh the token, or log in again."],
  notification_refused: ["error", "Answer a notification with HTTP 202 and no body."],
  stream_status: [
    "warning",
    "Answer GET with an event stream, or with 405. The SDK takes all else for a failure.",
  ],
  session_status: ["warning", "Answer 404, which is what tells a client to start a new session."],
  session_not_ended: ["warning", "End the session on DELETE, or answer 405."],
  probe_failed: ["warning", "Check the server's log and any proxy, or allow more time with --timeout."],
  stdout_noise: ["warning", "Write logs to stderr."],
  reply_rejected: ["error", "Send what the MCP schema requires. Official clients drop the whole reply."],
  list_failed: ["error", "Answer tools/list. The server's log may say why it did not."],
  paging_broken: ["error", "Return the next page for each cursor, and no nextCursor with the last."],
  empty_cursor: [
    "warning",
    "Leave nextCursor out of the last page. Some clients ask for ever for the page after it.",
  ],
  pages_unread: ["error", "List all tools on one page."],
  eras_differ: ["warning", "List the same tools in each revision."],
  no_tools: [
    "warning",
    "Register tools before serving. Gateways also hide them from a caller without credentials.",
  ],
  tools_undeclared: ["warning", 'Add "tools": {} to the capabilities, or some clients never ask for them.'],
  tool_repeated: ["error", "List each name once, in an order that does not change from page to page."],
  name_refused: ["error", "Rename the tool."],
  schema_invalid: ["error", "Make it valid JSON Schema."],
  header_annotation_invalid: [
    "error",
    "Give each x-mcp-header a name of its own, such as Region, on a string, integer or boolean property. Or remove it.",
  ],
  task_required: ["warning", 'Set taskSupport to "optional", and answer a plain call too.'],
  required_undefined: ["warning", "Define the property, or take it out of required."],
  description_missing: ["warning", "Say what the tool does and when to use it. Models choose by that."],
  descriptions_alike: [
    "note",
    "Say in each description what sets the tool apart, and when to use the other. eval can compare the two wordings.",
  ],
  catalog_large: ["note", "Offer fewer tools at a time, or see that the model's context holds them."],
  entry_unusable: ["error", "Set the variable, or correct the entry. The server was not checked."],
  server_unreachable: ["error", "Correct its command or URL, start it, or disable it in the file."],
  name_clash: ["warning", "Rename one tool or server, or leave one of them out in the client's settings."],
  mock_file: ["warning", "Correct the file. The lab serves it all the same."],
} satisfies Record<string, [Severity, fix: string]>;

export function found(
  id: keyof typeof CHECKS,
  path: string,
  message: string,
  more?: Partial<DoctorFinding>,
): DoctorFinding {
  const [severity, fix] = CHECKS[id];
  return { severity, id, path, message, fix, ...more };
}
