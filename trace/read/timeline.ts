import { type LogLine, parseLogLine } from "./compose-log.ts";
import { withoutEnded } from "./ended.ts";
import { inputOf, type ReadOptions } from "./input.ts";
import { type Timed, withTimes } from "./merge.ts";
import { readInput, type TraceEntry } from "./read-trace.ts";
import { sortLines } from "./sort.ts";

export type TimelineEntry = TraceEntry | LogLine & { source: string; position: number; row?: undefined };

/**
 * Traces and container logs in order of time, each entry as the one line that `render` makes of it. They must be sorted,
 * not just merged: a trace is in the order that exchanges end, and Compose prints one container after another.
 */
export function timeline(
  sources: string[],
  render: (entry: TimelineEntry) => string,
  options: ReadOptions & Required<Pick<ReadOptions, "warn">>,
): AsyncIterable<string> {
  async function* lines(): AsyncGenerator<Timed<string>> {
    for (const input of sources.map((source) => inputOf(source, options))) {
      const entries = readInput(input, options.warn, (line, position): TimelineEntry | undefined => {
        const parsed = parseLogLine(line);
        return parsed && { source: input.name, position, ...parsed };
      });
      let untimed = 0;
      for await (const [key, entry] of withTimes(withoutEnded(entries), timeOf)) {
        if (!key.includes("T")) untimed++;
        yield [key, render(entry)];
      }
      if (untimed > 0) {
        options.warn(
          `${input.name} gives no times, so its lines come last. docker compose logs needs --timestamps.`,
        );
      }
    }
  }
  return sortLines(lines());
}

export function timeOf(entry: TimelineEntry): string {
  return entry.row ? entry.row.at : entry.at;
}
