import type { DataFile } from "../../base/data-file.ts";
import { asObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { ToolDefinition } from "../../mcp/catalog.ts";
import type { CheckedFile, Warn } from "./check-file.ts";
import type { Mock, RecordedServer } from "./mock.ts";
import { checkRules } from "./rules/check.ts";

export interface Part {
  file: DataFile;
  content: CheckedFile;
  /** It is an entry of a file's `servers`. */
  server?: RecordedServer;
}

/** A rule or fault for a tool that does not exist could never apply. An expectation may be about just that. */
export function checkNames(mock: Mock, parts: Part[], builtIn: readonly ToolDefinition[], warn: Warn): void {
  const added = mock.faults.flatMap((fault) => fault.add ?? []);
  const definitions = [...added, ...builtIn, ...mock.tools.map((tool) => tool.definition)];
  const schemas = new Map(definitions.map(({ name, inputSchema }) => [name, asObject(inputSchema)]));
  const isUnknown = (name?: string): name is string => name !== undefined && !schemas.has(name);
  for (const { file, content } of parts) {
    for (const [section, noun] of [["rules", "rule"], ["faults", "fault"]] as const) {
      for (const [index, { tool }] of (content[section] ?? []).entries()) {
        if (!isUnknown(tool)) continue;
        const hint = didYouMean(tool, schemas.keys()) || ' Define it under "tools".';
        throw file.error(
          [section, index, "tool"],
          `${noun} ${index + 1} names the tool ${quote(tool)}.${hint}`,
        );
      }
    }
    for (const [index, { called, notCalled }] of (content.expect ?? []).entries()) {
      const tool = called ?? notCalled;
      if (!isUnknown(tool)) continue;
      warn(file, ["expect", index], `there is no tool ${quote(tool)}.${didYouMean(tool, schemas.keys())}`);
    }
  }
  const origins = parts.flatMap(({ file, content }) =>
    (content.rules ?? []).map((_, index) => ({ file, index }))
  );
  for (const { path: [position, ...inside], message } of checkRules(mock.rules, schemas)) {
    const { file, index } = origins[position]!;
    warn(file, ["rules", index, ...inside], message);
  }
}
