import type { State } from "../../../store/store.ts";
import type { Rule } from "./schema.ts";

export const START = "start";

/** A rule whose arguments and call count fit. Its `id` names its count of uses. */
export interface Candidate {
  id: string;
  rule: Pick<Rule, "state" | "setState" | "times" | "requires" | "unless" | "sets">;
}

/** What `Scenario.take` found. */
export interface Taken {
  /** The position among the candidates, or -1. */
  index: number;
  /** The scenario state when the call came. */
  state: string;
  used: Readonly<Record<string, number>>;
  flags: readonly string[];
}

interface Ledger {
  state?: string;
  used?: Record<string, number>;
  flags?: string[];
  /** An update can return nothing but the new value, so its finding is a part of that. */
  last?: Omit<Taken, "used" | "flags">;
}

/** The state, flags, call counts and uses of rules in one scope. */
export class Scenario {
  readonly #prefix: string;

  constructor(private readonly store: State, scope: string) {
    this.#prefix = `mock:${scope}:`;
  }

  async state(): Promise<string> {
    return (await this.store.get<Ledger>(`${this.#prefix}scenario`))?.state ?? START;
  }

  async setState(state: string): Promise<void> {
    await this.store.update<Ledger>(`${this.#prefix}scenario`, (ledger) => ({ ...ledger, state }));
  }

  async calls(tool: string): Promise<number> {
    return await this.store.get<number>(`${this.#prefix}calls:${tool}`) ?? 0;
  }

  countCall(tool: string): Promise<number> {
    return this.store.update<number>(`${this.#prefix}calls:${tool}`, (count = 0) => count + 1);
  }

  /**
   * Chooses the first candidate that may answer, counts its use and changes the state, all in one update. A tool whose
   * rules never touch the state passes its name, and has a ledger of its own that no other tool's call pays for.
   */
  async take(candidates: readonly Candidate[], statelessTool?: string): Promise<Taken> {
    const key = this.#prefix + (statelessTool === undefined ? "scenario" : `used:${statelessTool}`);
    const { last, used = {}, flags = [] } = await this.store.update<Ledger>(
      key,
      (ledger = {}) => step(ledger, candidates),
    );
    return {
      index: last!.index,
      state: statelessTool === undefined ? last!.state : await this.state(),
      used,
      flags,
    };
  }

  /** Also forgets the overrides, the places in fixtures and the counts of faults. */
  reset(): Promise<void> {
    return this.store.clear(this.#prefix);
  }
}

function step({ state = START, used = {}, flags }: Ledger, candidates: readonly Candidate[]): Ledger {
  const isSet = (flag: string): boolean => flags?.includes(flag) ?? false;
  const index = candidates.findIndex(({ id, rule }) =>
    (rule.state ?? state) === state && (used[id] ?? 0) < (rule.times ?? Infinity) &&
    (rule.requires?.every(isSet) ?? true) && !rule.unless?.some(isSet)
  );
  const chosen = candidates[index];
  return {
    state: chosen?.rule.setState ?? state,
    used: chosen?.rule.times ? { ...used, [chosen.id]: (used[chosen.id] ?? 0) + 1 } : used,
    flags: chosen?.rule.sets && !isSet(chosen.rule.sets) ? [...flags ?? [], chosen.rule.sets] : flags,
    last: { index, state },
  };
}
