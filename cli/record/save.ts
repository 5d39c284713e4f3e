import { UserError } from "../../base/errors.ts";
import { clip, plural, printable } from "../../base/text.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { OutFile } from "../../mock/server/record/out-file.ts";
import { Recording } from "../../mock/server/record/recording.ts";
import { renderMock } from "../../mock/server/record/render.ts";
import { secretsInHeaders } from "../../mock/server/record/secrets.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import { type ExitCode, KNOWN_SECRETS, printJson } from "../command.ts";
import { exitAs, writeStdout } from "../process.ts";
import { recordCatalog, recordTraffic } from "./server.ts";
import { type ConnectionFlags, warn } from "../target.ts";
import { commandName } from "../this-program.ts";

const MAX_PLACES_SHOWN = 20;

export interface RecordFlags extends ConnectionFlags, Record<string, unknown> {
  out?: string;
  bothWires?: boolean;
  force?: boolean;
  catalogOnly?: boolean;
  server?: string;
  stdio?: boolean;
  token?: string;
  json?: boolean;
}

export function outFile({ out, force, catalogOnly }: RecordFlags, target?: Target): OutFile | undefined {
  // A client runs the same command each time that it starts its server, and nobody is there to read a refusal.
  const startedByClient = target !== undefined && "command" in target && !catalogOnly;
  const ifExists = force ? "replace" : startedByClient ? "number" : "refuse";
  return out === undefined ? undefined : new OutFile(out, ifExists, warn);
}

export async function fromServer(
  target: Target,
  out: OutFile | undefined,
  flags: RecordFlags,
  secrets: string[] = [],
): Promise<ExitCode> {
  const own = secretsOf(target, flags);
  KNOWN_SECRETS.push(...own);
  const recording = new Recording({ warn, secrets: [...secrets, ...own] });
  if (flags.catalogOnly) {
    const whole = await recordCatalog(target, flags, recording);
    deliver(recording, out, flags.json);
    return whole ? 0 : 1;
  }
  if (!out) {
    throw new UserError("Give --out FILE to save the calls in, or --catalog-only to print the catalog.");
  }
  if ("command" in target && flags.json) {
    throw new UserError("--json does not go with --stdio, where stdout belongs to the server.");
  }
  const status = await recordTraffic(target, flags, recording, out);
  tellSaved(recording, out);
  if (status) exitAs(status);
  return 0;
}

export function deliver(recording: Recording, out: OutFile | undefined, json = false): void {
  if (!out) {
    writeStdout(renderMock(recording.document(), json ? "json" : "yaml"));
    return tellHidden(recording);
  }
  out.save(recording.document());
  if (json) printJson({ out: out.path, ...recording.counts() });
  tellSaved(recording, out);
}

function tellSaved(recording: Recording, { path }: OutFile): void {
  const { tools, calls } = recording.counts();
  const saved = `Saved ${plural(tools, "tool")} and ${plural(calls, "call")} in ${path}.`;
  console.error(printable(`${saved} Replay them with: ${commandName()} serve ${path}`));
  tellHidden(recording);
}

export function tellHidden({ hidden }: Pick<Recording, "hidden">): void {
  if (hidden.size === 0) return;
  const places = [...hidden].slice(0, MAX_PLACES_SHOWN).map((place) => `  ${clip(place, 300)}`);
  if (hidden.size > places.length) {
    places.push(`  and ${hidden.size - places.length} more. Search the file for [REDACTED].`);
  }
  console.error("%s", printable([`Hid secrets in ${plural(hidden.size, "place")}:`, ...places].join("\n")));
}

export function secretsOf(target: Target, { header = [] }: RecordFlags): string[] {
  if (!("command" in target)) return secretsInHeaders(header);
  return secretsOfProgram({ ...Deno.env.toObject(), ...target.env }, target.command);
}
