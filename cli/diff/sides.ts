import { resolve } from "node:path";
import { withoutLoginAndQuery } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { statOf } from "../../base/file-identity.ts";
import { quote } from "../../base/text.ts";
import { holdsSettings } from "../../clients/settings/file.ts";
import type { NamedServer } from "../../clients/settings/servers.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { loadMock } from "../../mock/server/load.ts";
import type { Mock } from "../../mock/server/mock.ts";
import { loadServers } from "../config-target.ts";
import { parseTarget, warn } from "../target.ts";

/** One thing to compare. */
export type Side = { mock: Mock; target?: undefined } | { mock?: undefined; target: Target };

/** One of the servers that a config file or a recording has. */
export interface Entry {
  side(): Side;
  offers(tool: string): boolean;
}

/** What a word stands for. `path` is the file that it was read from. */
export type Source =
  & { label: string; path?: string }
  & ({ side: Side; entries?: undefined; kind?: undefined } | {
    entries: Map<string, Entry>;
    kind: "config" | "recording";
  });

const DATA_FILE = /\.(?:json\w?|ya?ml|toml|code-workspace|har)$/i;

/** A mock file or a config file, with or without `#NAME`, a URL, or a command line. */
export async function readSource(word: string, server?: string): Promise<Source> {
  const [, file = word, entry] = statOf(word) ? [] : /^(.+?)#(.+)$/s.exec(word) ?? [];
  const info = statOf(file);
  if (info?.isDirectory()) throw new UserError(`${file} is a folder. Give a file, a URL or a command.`);
  const isFile = info
    ? DATA_FILE.test(file) || !(info.mode & 0o111)
    : DATA_FILE.test(file) && !/\s|:\/\//.test(file);
  if (!isFile) {
    const target = info ? { command: [resolve(file)] } : parseTarget(word);
    return { label: "url" in target ? withoutLoginAndQuery(word) : word, side: { target } };
  }
  if (info?.isFile() && await holdsSettings(resolve(file))) {
    const { servers } = await loadServers(file, entry ?? server);
    if (entry !== undefined) return { label: word, path: file, side: sideOf(servers[0]!) };
    const entries = servers.filter(({ disabled }) => !disabled).map((server): [string, Entry] => [
      server.name,
      { side: () => sideOf(server), offers: (tool) => server.offers(tool) },
    ]);
    return { label: word, path: file, kind: "config", entries: new Map(entries) };
  }
  const { mock, warnings } = await loadMock([file]);
  if (!mock.standalone) throw new UserError(`${file} defines no tools, resources or prompts to compare.`);
  warnings.forEach(warn);
  const labels = mock.servers.map(({ label }) => label);
  // Beside a recording of one server, --server is for the other side.
  const wanted = entry ?? (labels.length > 1 ? server : undefined);
  if (wanted !== undefined && !labels.includes(wanted)) {
    throw new UserError(
      labels.length === 0
        ? `${file} is a mock file, which has no entries. Leave out #${entry}.`
        : `${file} has no server ${quote(wanted)}. The servers are: ${labels.join(", ")}.`,
    );
  }
  if (labels.length <= 1) return { label: word, path: file, side: { mock } };
  const entries = new Map<string, Entry>();
  for (const server of wanted === undefined ? labels : [wanted]) {
    const { mock } = await loadMock([file], { server });
    entries.set(server, { side: () => ({ mock }), offers: () => true });
  }
  return { label: word, path: file, kind: "recording", entries };
}

export function onlySide(source: Source): Side {
  if (!source.entries) return source.side;
  const names = [...source.entries.keys()];
  if (names.length === 1) return source.entries.get(names[0]!)!.side();
  throw new UserError(
    `${source.path} has several servers: ${names.join(", ")}. Choose one, as in ${source.path}#${names[0]}.`,
  );
}

function sideOf({ target, problem }: NamedServer): Side {
  if (!target) throw new UserError(problem);
  return { target };
}
