import type { OfferedTool, Round } from "../wires/round.ts";
import type { PastedResults, Templates } from "./client.ts";
import { CLIENTS } from "./clients.ts";

const TEMPLATES = CLIENTS.flatMap(({ templates }) => templates ?? []);

export const TEMPLATE_MARKERS: RegExp[] = TEMPLATES.flatMap(({ markers }) => markers);

/** A request seldom says who sent it, so the first client that knows the wording reads it. */
export function readTemplate<T>(read: (templates: Templates) => T | undefined): T | undefined {
  return TEMPLATES.map(read).find((found) => found !== undefined);
}

export function promptedTools(round: Round): OfferedTool[] | undefined {
  return round.tools.length > 0 ? undefined : readTemplate((client) => client.promptedTools?.(round));
}

export function queryIn(text: string): string {
  return readTemplate((client) => client.queryIn?.(text)) ?? text;
}

export function splitSources(text: string): PastedResults {
  return readTemplate((client) => client.splitSources?.(text)) ?? { prompt: text, sources: [] };
}
