import type { DataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject } from "../../base/json.ts";
import { loadMock } from "../../mock/server/load.ts";
import { readMockFile, unwrap } from "../../mock/server/shapes.ts";
import { type DoctorFinding, found } from "../../diagnosis/doctor/finding.ts";
import { type Report, reportOn } from "../../diagnosis/doctor/report.ts";
import type { Audience } from "../../diagnosis/doctor/tools.ts";

/** Checks the tools that `serve` would list for these files, and gives each finding its line. */
export async function reportOnFiles(
  paths: string[],
  audienceFor: (name?: string) => Audience,
): Promise<Report> {
  const files: DataFile[] = [];
  for (const path of new Set(paths)) files.push(await readMockFile(path));
  const { mock, warnings } = await loadMock(files);
  if (!mock.standalone) {
    throw new UserError(
      `No tools are defined in ${paths.join(", ")}. To check the built-in ones, run serve and give its URL.`,
    );
  }
  const findings = warnings.map((warning) => {
    const [, source = paths[0]!, message = warning] = /^(.*?:\d+:\d+): (.*)$/s.exec(warning) ?? [];
    return found("mock_file", source, message, { source });
  });
  const tools = mock.tools.map(({ definition }) => definition);
  const report = await reportOn(
    { ...mock.server, revisions: [], tools, findings },
    audienceFor(mock.server.name),
  );

  const located = locator(files.map(unwrap));
  const all = report.findings.map(located);
  // The loader warns of some faults that a check reports more exactly.
  const checked = new Set(all.flatMap(({ id, source }) => id === "schema_invalid" ? [source] : []));
  return {
    ...report,
    findings: all.filter(({ id, source }) => id !== "mock_file" || !checked.has(source)),
    notes: report.notes.map(located),
  };
}

function locator(files: DataFile[]): (finding: DoctorFinding) => DoctorFinding {
  const homes = new Map<unknown, [DataFile, number]>();
  for (const file of files) {
    for (const [index, tool] of asArray(asObject(file.value).tools).entries()) {
      if (!homes.has(asObject(tool).name)) homes.set(asObject(tool).name, [file, index]);
    }
  }
  return (finding) => {
    const [file, index] = finding.tool !== undefined && homes.get(finding.tool) || [];
    if (!file) return finding;
    const inside = [...finding.path.matchAll(/\[(\d+)\]|[^.[]+/g)].slice(2)
      .map(([key, position]) => position ? Number(position) : key);
    return { ...finding, source: file.locate(["tools", index!, ...inside]) };
  };
}
