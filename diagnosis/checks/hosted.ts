import { cite, type Finding, listOf } from "../finding.ts";
import type { HostedCall } from "../turns/hosted.ts";
import type { Step } from "../turns/turn.ts";
import { checkExecution } from "./execute.ts";
import { succeeded } from "./tracked-call.ts";

const ABOUT_SERVER = /\bMCP server\b|external_connector_error/i;
const ABOUT_REACH = /connect|retriev|communicat|reach|timed? ?out|unavailable|resolve/i;
const ABOUT_CREDENTIALS = /\b40[13]\b|unauthori[sz]ed|forbidden|authentication/i;
const PRIVATE_HOST =
  /^(?:localhost|[^.]+|.+\.(?:local|localhost|internal)|(?:0|10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+)$/;

/** Whether the provider, as the MCP client, got to its servers and got results. `all` are the turn's hosted calls. */
export async function checkHosted(step: Step, all: HostedCall[]): Promise<Finding[]> {
  const findings = [...unreached(step), ...unlisted(step, all)];
  for (const [index, call] of all.entries()) {
    if (call.step !== step) continue;
    const coped = all.slice(index + 1).some((later) => later.server === call.server && hasRun(later));
    findings.push(...(await failuresOf(call)).map((finding) => ({ ...finding, coped })));
  }
  return findings.map((finding) => ({ ...finding, step }));
}

export function hasRun({ kind, error, result, sent, step }: HostedCall): boolean {
  if (kind !== "call" || error !== undefined) return false;
  return result !== undefined || (sent ? succeeded(sent) : step.exchange.round.reply?.finish === "stop");
}

function unreached({ exchange: { round: { hostedServers, reply }, place } }: Step): Finding[] {
  if (!reply?.error) return [];
  const { status, code, message } = reply.error;
  const said = `${code} ${message}`;
  const isAboutServer = ABOUT_SERVER.test(said) && (ABOUT_REACH.test(said) || ABOUT_CREDENTIALS.test(said));
  if (!isAboutServer && !(status === 424 && hostedServers)) return [];
  const named = hostedServers?.filter(({ label }) => message.split(/[^\w-]+/).includes(label));
  const servers = named?.length ? named : hostedServers ?? [];
  const where = listOf(servers.map(({ label, url }) => url?.replace(/[?#].*/s, "") ?? label)) ||
    "its MCP server";
  if (ABOUT_CREDENTIALS.test(message)) {
    return [{
      id: "AUTH_REFUSED",
      detail: `The provider was refused at ${where}: ${cite(message, 300)}.`,
      fix:
        "Put a valid token for the server in the request's definition of it. The provider cannot log in by itself.",
      places: [place],
    }];
  }
  const isPrivate = servers.some(({ url }) => PRIVATE_HOST.test(URL.parse(url ?? "")?.hostname ?? ""));
  const why = isPrivate ? " It calls from its own network, where that address is not yours." : "";
  const detail = `The provider could not reach ${where}: ${cite(message, 300)}.${why}`;
  return [{ id: "HOSTED_SERVER_UNREACHABLE", detail, places: [place] }];
}

function unlisted({ exchange: { round, place } }: Step, all: HostedCall[]): Finding[] {
  const lists = round.reply?.hosted?.filter(({ kind }) => kind === "list") ?? [];
  const coped = all.some(hasRun);
  return lists.flatMap(({ server, tools, error }): Finding[] => {
    if (error === undefined && tools?.length !== 0) return [];
    const detail = `The provider asked ${cite(server)} for its tools, and got ${
      error ? cite(error, 300) : "none"
    }.`;
    return [{ id: error ? "LIST_FAILED" : "EMPTY_TOOL_LIST", detail, places: [place], coped }];
  });
}

async function failuresOf({ name, approved, error, sent, step }: HostedCall): Promise<Finding[]> {
  const places = [step.exchange.place, ...sent ? [sent.place] : []];
  if (approved === false) {
    const detail = `The provider asked whether it may call ${name}, and the client said no.`;
    return [{ id: "APPROVAL_DENIED", detail, places }];
  }
  if (error === undefined) return [];
  // The server's own side says more exactly what went wrong.
  const atServer = sent ? (await checkExecution([sent], undefined)) : [];
  if (atServer.length > 0) return atServer;
  return [{
    id: "MCP_ERROR",
    detail: `The provider called ${name}, which failed: ${cite(error, 300)}.`,
    places,
  }];
}
