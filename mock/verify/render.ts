import { junitXml, type TestCase } from "../../base/junit.ts";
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
  return junitXml(file, report.expectations.map(testCase), report.warnings);
}

function testCase({ name, source, status, details }: Result): TestCase {
  if (status === "passed") return { name, classname: source };
  const tag = status === "failed" ? "failure" : "error";
  const message = oneLine(details.join(" "), 300);
  return { name, classname: source, child: { tag, message, text: details.join("\n") } };
}
