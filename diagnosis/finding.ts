import { oneLine } from "../base/text.ts";
import type { AntipatternId } from "./catalog/antipatterns.ts";
import type { Basis } from "./diagnosis.ts";
import type { Call, Step } from "./turns/turn.ts";

/** Where a row is. */
export interface Place {
  source: string;
  position: number;
}

/** One anti-pattern, seen in one turn. */
export interface Finding {
  id: AntipatternId;
  detail: string;
  places: Place[];
  /** What it is about, within those rows. A row can hold many rounds, calls, tools and parameters. */
  step?: Step;
  call?: Call;
  tools?: string[];
  parameters?: string[];
  /** In place of the catalog's, where the evidence allows a more exact one. */
  fix?: string;
  /** How long the client waited for a server's start that did not end, in ms. NaN where the capture cannot tell. */
  waited?: number;
  /** The turn got past it, so it is a warning. */
  coped?: boolean;
  /** The refusal led to an OAuth login that is under way with no failure, or has ended with a token. */
  login?: "begun" | "done";
  /** `wire` unless it says otherwise. */
  basis?: Basis;
}

/** Spread into a finding that rests on wording alone, which makes it a warning. */
export const BY_WORDING = { basis: "wording", coped: true } as const;

/** Whether getting past it is how OAuth is meant to go. A refresh that forced a new login is not. */
export function isOrdinaryLogin({ id, login }: Finding): boolean {
  return login !== undefined && id !== "OAUTH_REFRESH_FAILED";
}

/** Other people's words, for quoting in a detail. */
export function cite(text: string | undefined, max = 200): string {
  return `"${oneLine((text ?? "").trim(), max)}"`;
}

export function listOf(names: readonly string[], max = 5): string {
  const more = names.length > max ? ` and ${names.length - max} more` : "";
  return names.slice(0, max).map((name) => oneLine(name, 80)).join(", ") + more;
}
