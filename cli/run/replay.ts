// What `run` does beyond its usual work where the mock files hold a recording or expectations.
import { printable } from "../../base/text.ts";
import type { Mock } from "../../mock/server/mock.ts";
import type { Row } from "../../trace/row.ts";
import { warn } from "../target.ts";

const MAX_MISSES_SHOWN = 10;

/** Prints the misses, the replies that nothing asked for, and the expectations. */
export async function checkReplay(
  mock: Mock,
  rows: () => AsyncIterable<{ row: Row }>,
  log: string,
  since: number,
  mocksModel: boolean,
): Promise<{ missed: boolean; unmet: boolean }> {
  const { missed, isIdle } = mock.conversations.length > 0
    ? await printMisses(mock, rows(), mocksModel)
    : { missed: false, isIdle: false };
  if (mock.expect.length === 0) return { missed, unmet: isIdle };
  const [{ verify }, { reportText }] = await Promise.all([
    import("../../mock/verify/verify.ts"),
    import("../../mock/verify/render.ts"),
  ]);
  const report = await verify(mock.expect, Deno.statSync(log).size > 0 ? [log] : [], { since });
  for (const warning of report.warnings) warn(warning);
  console.error("\n%s", reportText(report));
  return { missed, unmet: isIdle || !report.ok };
}

async function printMisses(
  mock: Mock,
  entries: AsyncIterable<{ row: Row }>,
  mocksModel: boolean,
): Promise<{ missed: boolean; isIdle: boolean }> {
  const [misses, used] = [new Set<string>(), new Set<string | undefined>()];
  for await (const { row } of entries) {
    if (row.miss && row.error) misses.add(row.error.replaceAll(/\s*\n\s*/g, " "));
    if (row.wire === "model" && row.event !== "models") used.add(row.rule);
  }

  const replies = mock.conversations.flatMap(({ steps, sources }) =>
    sources.filter((_, at) => steps[at]!.reply !== undefined)
  );
  const unused = replies.filter((source) => !used.has(source));
  // A program that stops before its first request, or finds another model, has tested nothing.
  const isIdle = mocksModel && replies.length > 0 && used.size === 0;
  const lines = [...misses].slice(0, MAX_MISSES_SHOWN).map((miss) => `✗ ${miss}`);
  if (misses.size > lines.length) lines.push(`…and ${misses.size - lines.length} more in the trace.`);
  if (mocksModel) {
    const rest = unused.length > 0 ? ` The first that was not asked for is at ${unused[0]}.` : "";
    lines.push(
      `${isIdle ? "✗ " : ""}Replayed ${replies.length - unused.length} of ${replies.length} recorded ${
        replies.length === 1 ? "reply" : "replies"
      }.${rest}`,
    );
  }
  if (misses.size > 0) {
    lines.push("If the change is meant, edit the file, or record again with record --both-wires.");
  }
  if (lines.length > 0) console.error("\n%s", printable(lines.join("\n")));
  return { missed: misses.size > 0, isIdle };
}
