import { printable } from "./text.ts";

export interface TestCase {
  name: string;
  classname: string;
  /** The one element inside the case. A case without one has passed. */
  child?: { tag: "failure" | "error" | "skipped" | "system-out"; message?: string; text: string };
}

/** One suite as JUnit XML. */
export function junitXml(suite: string, cases: TestCase[], warnings: string[] = []): string {
  const count = (tag: string): number => cases.filter(({ child }) => child?.tag === tag).length;
  const counts = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  const skipped = count("skipped") > 0 ? ` skipped="${count("skipped")}"` : "";
  return [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${counts}>`,
    `  <testsuite name="${xml(suite)}" ${counts}${skipped}>`,
    ...cases.map(caseXml),
    ...warnings.length > 0 ? [`    <system-err>${xml(warnings.join("\n"))}</system-err>`] : [],
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
}

function caseXml({ name, classname, child }: TestCase): string {
  const opening = `    <testcase name="${xml(name)}" classname="${xml(classname)}"`;
  if (!child) return `${opening}/>`;
  const message = child.message === undefined ? "" : ` message="${xml(child.message)}"`;
  return `${opening}>\n      <${child.tag}${message}>${xml(child.text)}</${child.tag}>\n    </testcase>`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write control characters, lone surrogates, U+FFFE or U+FFFF. */
function xml(text: string): string {
  return printable(text).toWellFormed().replace(/[&<>"\ufffe\uffff]/g, (char) => ENTITIES[char] ?? "\ufffd");
}
