// The keywords that bound a number, a text or a size.
import { quote } from "../../base/text.ts";
import type { Gap } from "./gaps.ts";
import type { Shape } from "./shapes.ts";

/** With `sign` -1 for an upper limit, a greater `at` is always the tighter one. */
interface Limit {
  at: number;
  open: boolean;
}

const SIZES: Record<string, string> = { string: "Length", array: "Items", object: "Properties" };

/** A gap that reads the same both ways, as a change from one setting to the other. */
export function changeOf(what: string, loose: string, tight: string, certain = true): Gap {
  return {
    kind: "constraint",
    path: [],
    certain,
    tightened: `${what}: ${loose} → ${tight}`,
    loosened: `${what}: ${tight} → ${loose}`,
  };
}

export function* limitGaps(from: Shape, to: Shape): Generator<Gap> {
  const isNumber = from.type === "number" || from.type === "integer";
  for (const sign of [1, -1]) {
    const keyword = (sign > 0 ? "min" : "max") + (isNumber ? "imum" : SIZES[from.type]);
    const [had, has] = [from, to].map((shape) => limitOf(shape, keyword, sign, from.type === "integer")) as [
      Limit,
      Limit,
    ];
    if (has.at < had.at || (has.at === had.at && (had.open || !has.open))) continue;
    const words = ({ at, open }: Limit): string =>
      at === -Infinity ? "none" : `${at * sign}${open ? " (exclusive)" : ""}`;
    yield changeOf(keyword, words(had), words(has));
  }
  const steps = [...settingsOf(from, "multipleOf") as number[], ...from.type === "integer" ? [1] : []];
  for (const step of isNumber ? settingsOf(to, "multipleOf") as number[] : []) {
    if (!steps.some((own) => Number.isInteger(own / step))) yield unmatched("multipleOf", from, step);
  }
  for (const keyword of from.type === "string" ? ["pattern", "format"] : isNumber ? ["format"] : []) {
    for (const setting of settingsOf(to, keyword)) {
      if (!settingsOf(from, keyword).includes(setting)) yield unmatched(keyword, from, setting);
    }
  }
  const isUnique = (shape: Shape): boolean => settingsOf(shape, "uniqueItems").includes(true);
  if (from.type === "array" && isUnique(to) && !isUnique(from) && rangeOf(from, "Items")[1] > 1) {
    yield changeOf("uniqueItems", "false", "true");
  }
}

/** The least and the greatest integer, or size. */
export function rangeOf(shape: Shape, ending: string): [number, number] {
  return [limitOf(shape, `min${ending}`, 1, true).at, -limitOf(shape, `max${ending}`, -1, true).at];
}

/** Whether one pattern takes all that another does is left to an example. */
function unmatched(keyword: string, from: Shape, setting: unknown): Gap {
  const had = settingsOf(from, keyword).map((own) => quote(own)).join(" and ");
  return changeOf(keyword, had || "none", quote(setting), false);
}

function settingsOf({ parts }: Shape, keyword: string): unknown[] {
  return parts.map((part) => part[keyword]).filter((setting) => setting !== undefined);
}

function limitOf(shape: Shape, keyword: string, sign: number, whole: boolean): Limit {
  const limits = [keyword, `exclusiveM${keyword.slice(1)}`].flatMap((name, i) =>
    settingsOf(shape, name).map((bound): Limit => {
      const at = bound as number * sign;
      return whole ? { at: i ? Math.floor(at) + 1 : Math.ceil(at), open: false } : { at, open: i > 0 };
    })
  );
  if (keyword === "maxItems") {
    const closed = shape.parts.filter((part) => part.items === false);
    limits.push(
      ...closed.map((part) => ({ at: -((part.prefixItems as unknown[])?.length ?? 0), open: false })),
    );
  }
  const none = { at: sign > 0 && keyword !== "minimum" ? 0 : -Infinity, open: false };
  return limits.reduce((a, b) => b.at > a.at || (b.at === a.at && b.open) ? b : a, none);
}
