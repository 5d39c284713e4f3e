// The `servers` of a recording. Each entry reads as a mock file of its own.
import { type DataFile, dataFile } from "../../base/data-file.ts";
import { asObject, without } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Part } from "./check-names.ts";
import type { RecordedServer } from "./mock.ts";

const IDENTITY = ["label", "url", "transport"];
const OF_WHOLE_FILE = ["servers", "conversations", "model", "judge", "expect"];

export function serverParts({ file, content }: Part, read: (file: DataFile) => Part): Part[] {
  return (content.servers ?? []).map(({ label, url, transport }, index, all) => {
    const entry = asObject((asObject(file.value).servers as unknown[])[index]);
    const misplaced = OF_WHOLE_FILE.find((key) => key in entry);
    if (misplaced) {
      throw file.error(["servers", index, misplaced], `${quote(misplaced)} belongs at the top of the file.`);
    }
    if (all.findIndex((other) => other.label === label) < index) {
      throw file.error(
        ["servers", index, "label"],
        `two servers have the label ${quote(label)}. Rename one.`,
      );
    }
    const value = { recorded: content.recorded, tools: [], ...without(entry, IDENTITY) };
    const part = read(dataFile(value, (path) => file.locate(["servers", index, ...path])));
    const isPart = all.length > 1 || ("tools" in entry && content.tools !== undefined);
    return { ...part, server: { label, url, transport, isPart } };
  });
}

/** Recordings that are served together may each have the same server. */
export function serversIn(parts: Part[]): RecordedServer[] {
  return [...Map.groupBy(parts.flatMap(({ server }) => server ?? []), ({ label }) => label).values()]
    .map(([first]) => first!);
}

/** What one server serves: its own entries, and what the files say outside `servers` about its tools. */
export function partsOfServer(parts: Part[], label: string): Part[] {
  const own = new Set(parts.filter(({ server }) => server?.label === label).flatMap(toolNames));
  return parts.filter(({ server }) => !server || server.label === label).map((part) => {
    if (part.server) return part;
    const { rules, faults, sequence, recorded, verbatim, paths } = part.content;
    const tools = part.content.tools?.filter((tool) => own.has(asObject(tool).name));
    return { ...part, content: { rules, faults, sequence, recorded, verbatim, paths, tools } };
  });
}

/** Where all servers are served as one, a tool that two of them have is the first one's. */
export function partsAsOneServer(parts: Part[]): Part[] {
  const owners = new Map<unknown, string>();
  return parts.map((part) => {
    const { server, content } = part;
    if (!server) return part;
    for (const name of toolNames(part)) if (!owners.has(name)) owners.set(name, server.label);
    const kept = (content.rules ?? []).flatMap(({ tool }, index) =>
      (owners.get(tool) ?? server.label) === server.label ? [index] : []
    );
    const locate: DataFile["locate"] = ([section, index, ...rest]) =>
      part.file.locate(
        [section, section === "rules" && index !== undefined ? kept[index as number] : index, ...rest]
          .filter((key) => key !== undefined),
      );
    const rules = kept.map((index) => content.rules![index]!);
    return { server, file: dataFile(part.file.value, locate), content: { ...content, rules } };
  });
}

function toolNames({ content }: Part): unknown[] {
  return (content.tools ?? []).map((tool) => asObject(tool).name);
}
