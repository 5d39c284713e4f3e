import { UserError } from "../../base/errors.ts";
import { sameFile } from "../../base/file-identity.ts";
import { quote } from "../../base/text.ts";
import { connect } from "../../mcp/client/connect.ts";
import { Recording } from "../../mock/server/record/recording.ts";
import { type ExitCode, printJson } from "../command.ts";
import { type ConfigTarget, refuseNoAnswer, warnOfFailures, withEachServer } from "../config-target.ts";
import { readCatalog } from "./server.ts";
import { deliver, fromServer, outFile, type RecordFlags, secretsOf } from "./save.ts";

/** One server is recorded like any other. Of several, each gets a mock file of its own. */
export async function fromConfig(file: ConfigTarget, flags: RecordFlags): Promise<ExitCode> {
  const { path, rest, secrets } = file;
  if (rest.length > 0) throw new UserError(`Did not expect ${quote(rest[0])}. Give one config file.`);
  if (flags.out !== undefined && sameFile(flags.out, path)) {
    throw new UserError(`Cannot write ${flags.out}: it is the config file. Choose another name.`);
  }
  const enabled = file.servers.filter(({ disabled }) => !disabled);
  if (enabled.length === 1) {
    const { target, problem } = enabled[0]!;
    if (!target) throw new UserError(problem);
    return await fromServer(target, outFile(flags, target), flags, secrets);
  }
  const { out, catalogOnly } = flags;
  if (!catalogOnly || out === undefined) {
    throw new UserError(
      `${path} has several servers: ${
        enabled.map(({ name }) => name).join(", ")
      }. Choose one with --server, ` +
        "or save the catalog of each with --catalog-only and --out FILE.",
    );
  }
  const taken = new Set<string>();
  const outcomes = await withEachServer(file, flags, async (target, options, { name }) => {
    let label = name.replace(/[^\p{L}\d_-]+/gu, "-");
    while (taken.has(label.toLowerCase())) label += "-";
    taken.add(label.toLowerCase());
    const own = outFile({ ...flags, out: out.replace(/(\.\w+)?$/, `.${label}$&`) })!;
    const recording = new Recording({
      warn: options.warn,
      secrets: [...secrets, ...secretsOf(target, flags)],
    });
    const connection = await connect(target, options);
    const whole = await readCatalog(connection, recording, options.warn).finally(connection.close);
    deliver(recording, own);
    return { whole, saved: { out: own.path, ...recording.counts() } };
  });
  warnOfFailures(outcomes);
  const servers = outcomes.map(({ server: { name, disabled }, value, error }) => (
    { name, ...disabled && { disabled }, error, ...value?.saved }
  ));
  if (flags.json) printJson({ v: 1, file: path, servers });
  refuseNoAnswer(file, outcomes);
  return outcomes.every(({ server, value }) => server.disabled || value?.whole) ? 0 : 1;
}
