import { UserError } from "../../base/errors.ts";
import { asArray, asObject, type JsonObject, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import { ConnectionError, ServerError } from "../../mcp/client/errors.ts";
import { withExactNumbers } from "../../mcp/client/sealed.ts";
import { withoutSecrets } from "../server/record/secrets.ts";
import { effectOf, mayAffect, type Subject } from "../server/record/writes.ts";
import type { Recorded } from "./recorded.ts";
import type { CallsSummary, Comparison, Finding } from "./report.ts";
import { compareResults, type Outcome, type ResultComparison } from "./results.ts";

export interface CallOptions {
  /** As the live server lists them. Its word on what is read-only counts, since it is the one that is called. */
  tools: JsonObject[];
  /** The tools that may be called although they are not marked read-only. */
  allow: string[];
  secrets: readonly string[];
}

/** How often a read that differs is sent in all, to see what in it changes by itself. */
const SAMPLES = 4;

/** Sends each recorded request that may be sent, in an order that its flags allow, and compares the answers. */
export async function compareCalls(
  recorded: Recorded[],
  connection: Connection,
  { tools, allow, secrets }: CallOptions,
): Promise<Comparison & { calls: CallsSummary }> {
  const listed = Map.groupBy(tools, (tool) => tool.name as string);
  for (const name of allow.filter((name) => !recorded.some(({ target }) => target === name))) {
    const hint = didYouMean(name, recorded.map(({ target }) => target));
    throw new UserError(`--allow names ${quote(name)}, which has no recorded call.${hint}`);
  }
  const isRead = ({ method, target }: Recorded): boolean =>
    method !== "tools/call" ||
    (listed.get(target)?.every((tool) => valueAt(tool, ["annotations", "readOnlyHint"]) === true) ?? false);
  function refusalOf(call: Recorded): string | undefined {
    if (call.method === "tools/call" && !listed.has(call.target)) return "the tool is gone";
    return isRead(call) || allow.includes(call.target)
      ? call.problem
      : `it is not marked read-only. Send it with --allow ${call.target}`;
  }

  const { subjects, changes }: Comparison = { subjects: [], changes: [] };
  const calls: CallsSummary = { sent: 0, volatile: 0, skipped: [] };
  const answers = Map.groupBy(recorded, ({ key }) => key);
  const flags = new Set<string>();
  const sent = new Set<Recorded>();
  const isDue = ({ requires = [], unless = [] }: Recorded): boolean =>
    requires.every((flag) => flags.has(flag)) && !unless.some((flag) => flags.has(flag));
  const pending = new Set(recorded.filter((call) => !refusalOf(call)));
  let ended = false;

  /** The unsent writes that a recorded answer came after. A recording without flags shows that only by its order. */
  function missingWrites(call: Recorded): Recorded[] {
    const subjectOf = ({ target, args, outcome }: Recorded): Subject => ({
      tool: target,
      args,
      result: outcome.result,
    });
    const unsent = recorded.filter((other) => !sent.has(other) && !isRead(other));
    if (recorded.some(({ sets }) => sets)) {
      return unsent.filter(({ sets }) => sets && call.requires?.includes(sets));
    }
    const earlier = new Set(recorded.slice(0, recorded.indexOf(call)));
    return unsent.filter((other) =>
      earlier.has(other) &&
      effectOf(subjectOf(other), listed.get(other.target)?.[0]) === "writes" &&
      mayAffect(subjectOf(other), subjectOf(call))
    );
  }

  async function findingsOf(call: Recorded): Promise<Finding[]> {
    const lives = [await send(connection, call, secrets)];
    for (let i = 1; !isRead(call) && i < (call.times ?? 1); i++) await send(connection, call, secrets);
    // Without its writes, the server may be in any state that was recorded.
    const known = answers.get(call.key)!.filter((other) =>
      other === call || (isRead(call) && (isDue(other) || missingWrites(other).length > 0))
    );
    const nearest = (): ResultComparison => {
      const all = known.map(({ outcome }) => compareResults(withoutSecrets(outcome), lives));
      return all.find(({ findings }) => !findings.some(isHarmful)) ?? all[known.indexOf(call)]!;
    };
    while (isRead(call) && lives.length < SAMPLES && nearest().findings.some(isHarmful)) {
      lives.push(await send(connection, call, secrets));
    }
    const { findings, volatile } = nearest();
    calls.volatile += volatile;
    const writes = [...new Set(missingWrites(call).map(({ target }) => target))].join(", ");
    if (!writes) return findings;
    return findings.map((finding) =>
      isHarmful(finding)
        ? {
          ...finding,
          level: "undecided",
          message: `${finding.message} (recorded after ${writes}, which was not sent)`,
        }
        : finding
    );
  }

  while (pending.size > 0 && !ended) {
    // Each state is read before the next write. Last come the reads whose writes were not sent.
    const due = pending.values().filter(isDue);
    const call = pending.values().find((one) =>
      isRead(one) && isDue(one) && (one.requires || missingWrites(one).every(refusalOf))
    ) ??
      due.next().value ?? pending.values().find(isRead);
    if (!call) {
      break;
    }
    const isRepeat = isRead(call) && !isDue(call) && answers.get(call.key)!.some((other) =>
      sent.has(other)
    );
    for (const other of isRead(call) ? answers.get(call.key)! : [call]) {
      if (other === call || isDue(other)) {
        pending.delete(other);
      }
    }
    if (isRepeat) continue;
    const findings = await findingsOf(call).catch((error): Finding[] => {
      if (!(error instanceof ConnectionError) || error.kind === "closed") throw error;
      ended = error.kind === "exit" || error.kind === "unreachable";
      return [{
        level: error.kind === "timeout" ? "undecided" : "breaking",
        path: "",
        message: `got no answer: ${error.message}`,
      }];
    });
    sent.add(call);
    if (call.sets) flags.add(call.sets);
    subjects.push({ kind: "call", name: call.name });
    changes.push(...findings.map((finding) => ({ kind: "call" as const, name: call.name, ...finding })));
  }
  calls.sent = sent.size;
  for (const own of answers.values()) {
    if (own.some((call) => sent.has(call))) continue;
    const reason = refusalOf(own[0]!) ??
      (ended ? "the server had ended" : "it needs a write that was not sent");
    calls.skipped.push({ name: own[0]!.name, reason });
  }
  if (sent.size === 0) {
    changes.push({
      level: "undecided",
      kind: "server",
      name: "",
      path: "",
      message: "no recorded call could be sent",
    });
  }
  return { subjects, changes, calls };
}

function isHarmful({ level }: Finding): boolean {
  return level === "breaking" || level === "undecided";
}

/** The answer as `record` would have kept it. */
async function send(
  connection: Connection,
  { method, target, args }: Recorded,
  secrets: readonly string[],
): Promise<Outcome> {
  try {
    const params = method === "prompts/get" ? { name: target, arguments: args } : { uri: target };
    const whole = method === "tools/call"
      ? await connection.callTool(target, args)
      : asObject(await connection.request(method, params));
    const result = withoutSecrets(asObject(withExactNumbers(whole)), secrets);
    if (method !== "resources/read") return { result };
    const parts = asArray(result.contents).map(asObject);
    const { text, blob } = parts.find(({ uri }) => uri === target) ?? parts[0] ?? {};
    return { result: text === undefined ? { blob } : { text } };
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    return { error: withoutSecrets(asObject(error.error), secrets) };
  }
}
