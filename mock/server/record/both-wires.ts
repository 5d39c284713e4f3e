import { UserError } from "../../../base/errors.ts";
import type { JsonObject } from "../../../base/json.ts";
import { formatBytes } from "../../../base/text.ts";
import type { Row } from "../../../trace/row.ts";
import type { Conversation } from "../../model/replay/schema.ts";
import { conversationsOf } from "./conversations.ts";
import { EachServer, entryOf } from "./each-server.ts";
import type { RecordOptions } from "./recording.ts";
import { Rounds } from "./rounds.ts";
import { hiddenIn, withoutSecrets } from "./secrets.ts";

export interface BothWires {
  /** The mock file's content. */
  document: JsonObject;
  counts: Record<"servers" | "tools" | "resources" | "prompts" | "calls" | "replies", number>;
  /** What was redacted and where, for people. */
  hidden: Set<string>;
}

/** A mock file may hold 64 MiB, and YAML takes more room than JSON. */
const MAX_BYTES = 48 * 2 ** 20;

/** The model's replies and every server of a trace, as one mock file. */
export async function recordBothWires(
  rows: Iterable<Row> | AsyncIterable<Row>,
  options: RecordOptions,
): Promise<BothWires> {
  const [rounds, each] = [new Rounds(), new EachServer(options)];
  for await (const row of rows) (row.wire === "model" ? rounds : each).add(row);
  const servers = each.end();
  const conversations = recordedConversations(rounds, options);
  if (conversations.length === 0) {
    throw new UserError(
      "There is nothing to replay: the trace has no answered request to a model." +
        (servers.length > 0 ? " Without --both-wires, record keeps a server's calls alone." : ""),
    );
  }
  const entries = servers.map(entryOf);
  const document = {
    format: 1,
    recorded: true,
    conversations,
    ...entries.length > 0 && { servers: entries },
  };
  if (JSON.stringify(document).length > MAX_BYTES) {
    throw new UserError(
      `The recording is past its limit of ${formatBytes(MAX_BYTES)}. Record a shorter run.`,
    );
  }
  const total = (key: "tools" | "resources" | "prompts" | "calls"): number =>
    servers.reduce((sum, { recording }) => sum + recording.counts()[key], 0);
  const replies =
    conversations.flatMap(({ steps }) => steps).filter(({ reply }) => reply !== undefined).length;
  const [tools, resources, prompts, calls] = [
    total("tools"),
    total("resources"),
    total("prompts"),
    total("calls"),
  ];
  const hidden = new Set([
    ...hiddenIn({ conversations }).map(({ path, names }) =>
      path + (names.length > 0 ? ` (${names.join(", ")})` : "")
    ),
    ...servers.flatMap(({ recording }) => [...recording.hidden]),
  ]);
  return { document, hidden, counts: { servers: servers.length, tools, resources, prompts, calls, replies } };
}

export function recordedConversations(rounds: Rounds, { warn, secrets }: RecordOptions): Conversation[] {
  return withoutSecrets(conversationsOf(rounds.answered(warn)), secrets);
}
