import { UserError } from "../../base/errors.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Connection, ConnectOptions } from "../../mcp/client/connection.ts";
import { compareCalls } from "../../mock/diff/calls.ts";
import { compareOffers, type Offer } from "../../mock/diff/catalogs.ts";
import { offerOfMock, offerOfServer } from "../../mock/diff/offers.ts";
import { recordedIn } from "../../mock/diff/recorded.ts";
import type { CallsSummary, Comparison } from "../../mock/diff/report.ts";
import { secretsInHeaders } from "../../mock/server/record/secrets.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import { KNOWN_SECRETS } from "../command.ts";
import { type ConnectionFlags, withConnectOptions } from "../target.ts";
import { type Entry, onlySide, type Side, type Source } from "./sides.ts";

export interface DiffFlags extends ConnectionFlags {
  calls?: boolean;
  allow?: string[];
  server?: string;
  strict?: boolean;
  json?: boolean;
  junit?: string;
}

type Found = Comparison & { calls?: CallsSummary };

export async function compareSources(older: Source, newer: Source, flags: DiffFlags): Promise<Found> {
  if (flags.calls && (older.kind === "config" || !onlySide(older).mock || onlySide(newer).mock)) {
    throw new UserError(
      '--calls sends the calls of a recording to a server. Give the recording as OLD, and the server as NEW. "record" makes one.',
    );
  }
  // A recording may label a server otherwise than a config file names it, so those two are not paired.
  if (older.entries && newer.entries && older.kind === newer.kind) {
    if (older.entries.size > 1 || newer.entries.size > 1) {
      return await compareEntries(older.entries, newer.entries, flags);
    }
  }
  const [before, after] = [onlySide(older), onlySide(newer)];
  const targets = [before, after].flatMap(({ target }) => target ?? []);
  if (targets.length === 0 && (flags.header || flags.revision)) {
    throw new UserError("--header and --revision are for a server, not a file.");
  }
  const recorded = flags.calls ? recordedIn(before.mock!) : [];
  if (flags.calls && recorded.length === 0) {
    throw new UserError(`${older.label} has no recorded calls. Record some, or leave out --calls.`);
  }
  return await withConnectOptions(targets, flags, async (options) => {
    // One after the other, since two versions of a server may want the same port or lock.
    const had = await withOffer(before, flags, options, (offer) => offer);
    return await withOffer(after, flags, options, async (has, connection): Promise<Found> => {
      const { subjects, changes } = await compareOffers(had, has);
      if (!flags.calls) return { subjects, changes };
      const sent = await compareCalls(recorded, connection!, {
        tools: has.tools,
        allow: flags.allow ?? [],
        secrets: KNOWN_SECRETS,
      });
      return {
        subjects: [...subjects, ...sent.subjects],
        changes: [...changes, ...sent.changes],
        calls: sent.calls,
      };
    });
  });
}

/** Pairs the entries by name, each with the tools that its file lets the client offer. */
async function compareEntries(
  had: Map<string, Entry>,
  has: Map<string, Entry>,
  flags: DiffFlags,
): Promise<Found> {
  const paired = [...had.keys()].filter((name) => has.has(name));
  const targets = paired.flatMap((name) => [had, has].flatMap((side) => side.get(name)!.side().target ?? []));
  return await withConnectOptions(targets, flags, async (options) => {
    const offerOf = (entry: Entry): Promise<Offer> =>
      withOffer(
        entry.side(),
        flags,
        options,
        (offer) => ({ ...offer, tools: offer.tools.filter(({ name }) => entry.offers(name as string)) }),
      );
    const found: Found = { subjects: [], changes: [] };
    for (const server of new Set([...had.keys(), ...has.keys()])) {
      const [before, after] = [had.get(server), has.get(server)];
      if (!before || !after) {
        const [level, message] = before
          ? ["breaking", "is gone"] as const
          : ["compatible", "is new"] as const;
        found.changes.push({ level, kind: "server", name: server, path: "", message });
        continue;
      }
      const { subjects, changes } = await compareOffers(await offerOf(before), await offerOf(after));
      found.subjects.push(...subjects.map((subject) => ({ ...subject, server })));
      found.changes.push(...changes.map((change) => ({ ...change, server })));
    }
    return found;
  });
}

async function withOffer<T>(
  { mock, target }: Side,
  { header = [] }: DiffFlags,
  options: ConnectOptions,
  work: (offer: Offer, connection?: Connection) => T | Promise<T>,
): Promise<T> {
  if (mock) return await work(offerOfMock(mock));
  KNOWN_SECRETS.push(
    ..."command" in target
      ? secretsOfProgram({ ...Deno.env.toObject(), ...target.env }, target.command)
      : secretsInHeaders(header),
  );
  const connection = await connect(target, options);
  try {
    return await work(await offerOfServer(connection, KNOWN_SECRETS), connection);
  } finally {
    await connection.close();
  }
}
