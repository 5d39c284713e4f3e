import type { Factors } from "./trial.ts";

/** The names of the factors that are not the same in all of these. */
export function varying(all: readonly Factors[]): string[] {
  const names = new Set(all.flatMap((factors) => Object.keys(factors)));
  return [...names].filter((name) =>
    all.some((factors) => valueOf(factors, name) !== valueOf(all[0]!, name))
  );
}

export function valueOf(factors: Factors, name: string): Factors[string] | undefined {
  return Object.hasOwn(factors, name) ? factors[name] : undefined;
}

export function only(factors: Factors, names: readonly string[]): Factors {
  return Object.fromEntries(Object.entries(factors).filter(([name]) => names.includes(name)));
}

export function valueText(factors: Factors, name: string): string {
  const value = valueOf(factors, name) ?? "–";
  return typeof value === "boolean" ? (value ? "on" : "off") : String(value);
}

/** `model a, tools 250`. */
export function factorsText(factors: Factors): string {
  return Object.keys(factors).map((name) => `${name} ${valueText(factors, name)}`).join(", ");
}
