import { asArray, asObject, type JsonObject, sortedJson, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { ListName } from "../../mcp/client/pages.ts";
import { compareSchemas } from "../../schema/compare/compare.ts";
import { IDENTITY, INFERRED, LIST_NAMES } from "../server/record/listings.ts";
import type { Change, Comparison, Finding } from "./report.ts";

/** What a server or a mock file offers. */
export type Offer = Record<ListName, JsonObject[]> & {
  instructions?: string;
  /** The resources that were read, and perhaps never listed. */
  maybeUnlisted?: string[];
};

type Compare = (older: JsonObject, newer: JsonObject) => Finding[] | Promise<Finding[]>;

const KINDS: Record<ListName, [Change["kind"], Compare]> = {
  tools: ["tool", compareTools],
  prompts: ["prompt", comparePrompts],
  resources: ["resource", compareResources],
  resourceTemplates: ["resourceTemplate", compareResources],
};
/** Each hint, the value that promises something, and what it means to lose it. All are absent by default. */
const PROMISES: [hint: string, promise: boolean, loss?: Finding["level"]][] = [
  ["readOnlyHint", true, "breaking"],
  ["destructiveHint", false, "undecided"],
  ["idempotentHint", true, "undecided"],
  ["openWorldHint", false],
];

export async function compareOffers(older: Offer, newer: Offer): Promise<Comparison> {
  const { subjects, changes }: Comparison = { subjects: [], changes: [] };
  for (const list of LIST_NAMES) {
    const [kind, compare] = KINDS[list];
    const nameOf = (entry: JsonObject): string => entry[IDENTITY[list]] as string;
    // A caller never sees what a template calls its variables.
    const keyOf = (entry: JsonObject): string =>
      nameOf(entry).replace(/\{(\+?)\w+\}/g, list === "resourceTemplates" ? "{$1}" : "$&");
    const [had, has] = [older, newer].map((offer) =>
      new Map(offer[list].toReversed().map((entry) => [keyOf(entry), entry]))
    );
    const added = [...has!.keys()].filter((key) => !had!.has(key));
    for (const key of [...had!.keys(), ...added].sort()) {
      const [before, after] = [had!.get(key), has!.get(key)];
      const name = nameOf((before ?? after)!);
      if (!(before && after) && (before ? older : newer).maybeUnlisted?.includes(name)) continue;
      const hint = after || kind.startsWith("resource") ? "" : renameHint(name, added);
      const found: Finding[] = before && after
        ? [...await compare(before, after), ...rewordings(before, after, ["title", "description"])]
        : [
          before
            ? { level: "breaking", path: "", message: `is gone${hint}` }
            : { level: "compatible", path: "", message: "is new" },
        ];
      subjects.push({ kind, name });
      changes.push(...found.map((finding) => ({ kind, name, ...finding })));
    }
  }
  for (const finding of rewordings(older, newer, ["instructions"])) {
    changes.push({ kind: "server", name: "", ...finding });
  }
  return { subjects, changes };
}

async function compareTools(older: JsonObject, newer: JsonObject): Promise<Finding[]> {
  if (older.description === INFERRED || newer.description === INFERRED) {
    if (older.description === newer.description) return [];
    return [{ level: "undecided", path: "", message: "was recorded without its definition" }];
  }
  const found = [...hintChanges(older, newer)];
  const [wasTask, isTask] = [older, newer].map((tool) =>
    valueAt(tool, ["execution", "taskSupport"]) ?? "forbidden"
  );
  if (wasTask !== isTask) {
    const level = isTask === "optional" ? "compatible" : "breaking";
    found.push({ level, path: "", message: `taskSupport: ${quote(wasTask)} → ${quote(isTask)}` });
  }
  found.push(...await schemaChanges(older.inputSchema, newer.inputSchema, "input"));
  if (older.outputSchema && newer.outputSchema) {
    found.push(...await schemaChanges(older.outputSchema, newer.outputSchema, "output"));
  } else if (older.outputSchema) {
    found.push({ level: "breaking", path: "", message: "no longer has an output schema" });
  } else if (newer.outputSchema) {
    found.push({ level: "compatible", path: "", message: "now has an output schema" });
  }
  return found;
}

function* hintChanges(older: JsonObject, newer: JsonObject): Generator<Finding> {
  const hintOf = (tool: JsonObject, hint: string): unknown => valueAt(tool, ["annotations", hint]);
  for (const [hint, promise, loss = "compatible"] of PROMISES) {
    const [had, has] = [hintOf(older, hint), hintOf(newer, hint)];
    if ((had === promise) === (has === promise)) continue;
    // These two mean something only for a tool that writes.
    if (loss === "undecided" && [older, newer].some((tool) => hintOf(tool, "readOnlyHint") === true)) {
      continue;
    }
    const message = hint !== "readOnlyHint"
      ? `${hint}: ${had ?? "none"} → ${has ?? "none"}`
      : has
      ? "is now marked read-only"
      : has === false
      ? "was read-only, and now writes"
      : "is no longer marked read-only";
    yield { level: had === promise ? loss : "compatible", path: "", message };
  }
  yield* rewordings(asObject(older.annotations), asObject(newer.annotations), ["title"]);
}

function comparePrompts(older: JsonObject, newer: JsonObject): Promise<Finding[]> {
  const [before, after] = [older, newer].map((prompt) => {
    const list = asArray(prompt.arguments).map(asObject);
    return {
      type: "object",
      properties: Object.fromEntries(list.map(({ name, description }) => [name, { description }])),
      required: list.filter(({ required }) => required === true).map(({ name }) => name),
    };
  });
  return schemaChanges(before, after, "input");
}

function compareResources(older: JsonObject, newer: JsonObject): Finding[] {
  const found = rewordings(older, newer, ["name"]);
  const [had, has] = [older.mimeType ?? undefined, newer.mimeType ?? undefined];
  if (had === has) return found;
  // A recording takes the type from the content, where the listing has none.
  const level = had && has ? "breaking" : "compatible";
  return [...found, {
    level,
    path: "",
    message: `mimeType: ${had ? quote(had) : "none"} → ${has ? quote(has) : "none"}`,
  }];
}

async function schemaChanges(older: unknown, newer: unknown, role: "input" | "output"): Promise<Finding[]> {
  const changes = await compareSchemas(asObject(older), asObject(newer), role);
  return changes.map((change) => ({
    ...change,
    path: (role === "input" ? "arguments" : "output") + change.path,
  }));
}

function rewordings(older: JsonObject, newer: JsonObject, keys: string[]): Finding[] {
  return keys.filter((key) => sortedJson(older[key] ?? "") !== sortedJson(newer[key] ?? ""))
    .map((key) => ({ level: "reworded", path: "", message: key, old: older[key], new: newer[key] }));
}

/** A new name that holds the old one, whatever their case and punctuation. */
function renameHint(name: string, added: string[]): string {
  const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const alike = added.filter((other) => bare(other).includes(bare(name)));
  return alike.length === 1 ? ` (renamed to ${quote(alike[0])}?)` : "";
}
