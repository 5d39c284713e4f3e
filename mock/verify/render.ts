import { oneLine, plural, printable } from "../../base/text.ts";
import type { Report, Result, Status } from "./verify.ts";

const MARKS: Record<Status, string> = { passed: "✓", failed: "✗", inconclusive: "?" };

export function reportText(report: Report): string {
  const lines = report.expectations.flatMap(({ name, source, status, details }) => [
    `${MARKS[status]} ${name}  (${source})`,
    ...details.map((line) => `    ${line}`),
  ]);
  const counts = (Object.keys(MARKS) as Status[]).filter((status) =>
    status === "passed" || report[status] > 0
  )
    .map((status) => `${report[status]} ${status}`);
  lines.push("", `${counts.join(", ")}, in ${plural(report.calls, "call")}.`);
  // A line break in a tool's name must not be able to forge a verdict.
  return lines.map((line) => printable(line.replace(/[\r\n]+/g, " "))).join("\n");
}

/** One test case for each expectation. An inconclusive one is an error, since CI shows a skip as green. */
export function reportJunit(report: Report, file: string): string {
  const { expectations, failed, inconclusive, warnings } = report;
  const counts = `tests="${expectations.length}" failures="${failed}" errors="${inconclusive}"`;
  return [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${counts}>`,
    `  <testsuite name="${xml(file)}" ${counts}>`,
    ...expectations.map(testCase),
    ...warnings.length > 0 ? [`    <system-err>${xml(warnings.join("\n"))}</system-err>`] : [],
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
}

function testCase({ name, source, status, details }: Result): string {
  const opening = `    <testcase name="${xml(name)}" classname="${xml(source)}"`;
  if (status === "passed") return `${opening}/>`;
  const tag = status === "failed" ? "failure" : "error";
  const message = xml(oneLine(details.join(" "), 300));
  return `${opening}>\n      <${tag} message="${message}">${
    xml(details.join("\n"))
  }</${tag}>\n    </testcase>`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write control characters, lone surrogates, U+FFFE or U+FFFF. */
export function xml(text: string): string {
  return printable(text).toWellFormed().replace(/[&<>"\ufffe\uffff]/g, (char) => ENTITIES[char] ?? "\ufffd");
}
