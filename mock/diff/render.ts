import { junitXml, type TestCase } from "../../base/junit.ts";
import { clip, plural, printable } from "../../base/text.ts";
import { type Change, type DiffReport, type Level, LEVELS, type Subject } from "./report.ts";

const HEADINGS: Record<Level, [heading: string, mark: string]> = {
  breaking: ["Breaking", "✗"],
  undecided: ["Cannot tell whether these break a caller", "?"],
  compatible: ["Compatible", "+"],
  reworded: ["Reworded (--json has the texts)", "~"],
};
const NOUNS: Partial<Record<Change["kind"], string>> = { resourceTemplate: "resource template" };
const MAX_NAMES = 5;
const MAX_HARMED_NAMES = 20;
const MAX_PER_CALL = 5;

/** What breaks comes first. A change that many share takes one line. */
export function diffText(report: DiffReport, subjects: Subject[]): string {
  const counts = LEVELS.filter((level) => report[level] > 0 || level === "breaking").map((level) =>
    `${report[level]} ${level}`
  );
  const compared = [...Map.groupBy(subjects, nounOf)].map(([noun, own]) => plural(own.length, noun)).join(
    ", ",
  );
  const lines = [
    `${report.changes.length === 0 ? "No change" : counts.join(", ")}${compared && `, in ${compared}`}.`,
  ];
  for (const level of LEVELS) {
    const changes = report.changes.filter((change) => change.level === level);
    const [heading, mark] = HEADINGS[level];
    if (changes.length > 0) {
      lines.push(
        "",
        heading,
        ...linesOf(changes, level).map((line) => line[0] === " " ? `   ${line}` : `  ${mark} ${line}`),
      );
    }
  }
  const { skipped = [], volatile = 0 } = report.calls ?? {};
  if (skipped.length > 0) {
    lines.push(
      "",
      "Not sent",
      ...skipped.map(({ name, reason }) => `  - ${clip(name, 100)}: ${reason}`),
    );
  }
  if (volatile > 0) lines.push("", `Left out as changing by themselves: ${plural(volatile, "value")}.`);
  // A line break in a name must not be able to forge a finding.
  return lines.map((line) => printable(line.replace(/[\r\n]+/g, " "))).join("\n");
}

function linesOf(changes: Change[], level: Level): string[] {
  const isHarmful = level === "breaking" || level === "undecided";
  const calls = Map.groupBy(changes.filter(({ kind }) => isHarmful && kind === "call"), titleOf);
  const ofCalls = [...calls].flatMap(([title, own]) => [
    title,
    ...own.slice(0, MAX_PER_CALL).map((change) => ` ${wordsOf(change)}`),
    ...own.length > MAX_PER_CALL ? [` and ${own.length - MAX_PER_CALL} more`] : [],
  ]);
  const rest = changes.filter(({ kind }) => !isHarmful || kind !== "call");
  const keyOf = (change: Change): string =>
    level === "reworded" && change.path ? `descriptions in ${/^\w+/.exec(change.path)}` : wordsOf(change);
  const groups = Map.groupBy(rest, (change) => JSON.stringify([change.server, change.kind, keyOf(change)]));
  return [
    ...ofCalls,
    ...Array.from(groups.values(), (own) => {
      const first = own[0]!;
      const names = [
        ...new Map(own.map(({ kind, name }) => [name, kind === "call" ? name.split(" ")[0] : name])).values(),
      ];
      if (names.length === 1) return `${titleOf(first)}: ${keyOf(first)}`;
      const shown = names.slice(0, isHarmful ? MAX_HARMED_NAMES : MAX_NAMES);
      const more = names.length > shown.length ? `, and ${names.length - shown.length} more` : "";
      return `${first.server ? `${first.server}: ` : ""}${plural(names.length, nounOf(first))}: ${
        keyOf(first).replace(/^is /, "are ").replace(/^has /, "have ")
      } (${shown.join(", ")}${more})`;
    }),
  ];
}

/** One test case for each thing that was compared. What is undecided is skipped, or with `strict` an error. */
export function diffJunit(report: DiffReport, subjects: Subject[], strict = false): string {
  const byTitle = Map.groupBy(report.changes, titleOf);
  const undecided = strict ? "error" : "skipped";
  const compared = [...new Set([...subjects.map(titleOf), ...byTitle.keys()])].map((name): TestCase => {
    const changes = byTitle.get(name);
    if (!changes) return { name, classname: "diff" };
    const lines = changes.map((change) => `${change.level}: ${wordsOf(change)}`);
    const worst = changes[0]!.level;
    const tag = worst === "breaking" ? "failure" : worst !== "undecided" ? "system-out" : undecided;
    const message = tag === "system-out" ? undefined : clip(lines[0]!, 300);
    return { name, classname: "diff", child: { tag, message, text: lines.join("\n") } };
  });
  const unsent = (report.calls?.skipped ?? []).map(({ name, reason }): TestCase => ({
    name: `call ${name}`,
    classname: "diff",
    child: { tag: "skipped", message: clip(reason, 300), text: reason },
  }));
  return junitXml(`${report.old} → ${report.new}`, [...compared, ...unsent]);
}

function nounOf({ kind }: Subject): string {
  return NOUNS[kind] ?? kind;
}

function titleOf(subject: Subject): string {
  return `${subject.server ? `${subject.server}: ` : ""}${nounOf(subject)} ${subject.name}`.trimEnd();
}

function wordsOf({ path, message }: Change): string {
  return path
    ? `${path}${/^(is|can|no|now|has|cannot|changed) /.test(message) ? "" : ":"} ${message}`
    : message;
}
