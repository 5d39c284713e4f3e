import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { type Kind, type Mention, NAMING } from "./mentions.ts";
import { accepts, isNumeric } from "../../schema/sample.ts";
import { flatten, requiredOf } from "../../schema/flatten.ts";
import { romanized, terms } from "./words.ts";

/** One parameter of a tool. Those of a required object are slots of their own. */
export interface Slot {
  path: string[];
  position: number;
  key: string;
  schema: JsonObject;
  /** The schema of one value: of an element, where the slot is an array. */
  element: JsonObject;
  required: boolean;
  name: string[];
  description: string;
  role?: Role;
  /** The terms of its description that no other parameter has. */
  hints: Set<string>;
}

type Role = keyof typeof ROLES;

/** What a parameter's name tells of its value. A role with a `shape` takes nothing else unless the user says so. */
const ROLES = {
  year: { name: /\byear\b/, shape: (mention) => /^(1[5-9]|20)\d\d$/.test(mention.text) },
  date: { name: /\b(date|since|until)\b/, shape: (mention) => mention.kind === "date" },
  email: { name: /\be?mail\b/, shape: (mention) => mention.kind === "email" },
  url: { name: /\b(url|uri|link)\b/, shape: (mention) => mention.kind === "url" },
  id: { name: /\b(ids?|code|number|sha|uuid|sku)$/, shape: (mention) => /\d/.test(mention.text) },
  path: { name: /\b(path|file|filename|directory)\b/, cue: /\b(?:in|of|at) $/, kind: "path" },
  origin: { name: /\b(from|origin|source|start|departure)\b/, cue: /\b(?:from|between) $/ },
  target: { name: /\b(to|destination|target|end|recipient)\b/, cue: /\b(?:to|into) $/ },
  place: { name: /\b(city|location|place|country|region|address)\b/, cue: /\b(?:in|at|near|for) $/ },
  limit: { name: /\b(limit|count|max|top|per page)\b/, cue: /\b(?:top|first|last|latest|up to|generate) $/ },
  text: {
    name:
      /\b(q|query|keywords?|search|term|topic|text|message|prompt|question|input|expression|content|body)\b/,
    cue: /(?:\b(?:for|about|matching|mentioning|on)|:) $/,
  },
} satisfies Record<string, RoleRule>;

interface RoleRule {
  name: RegExp;
  shape?(mention: Mention): boolean;
  cue?: RegExp;
  kind?: Kind;
}

/** How likely each kind is as the value of a string, all else being equal. */
const AS_TEXT: Record<Kind, number> = {
  quoted: 5,
  name: 3,
  code: 2.5,
  path: 2.5,
  url: 2.5,
  email: 2.5,
  phrase: 2,
  date: 1.5,
  number: 1,
};

/** The fit that an optional parameter needs: the text must point at it. */
const POINTED_AT = 6;
const MAX_SLOTS = 100;

export function slotsOf(root: unknown): Slot[] {
  const slots: Omit<Slot, "position">[] = [];
  const objects = [{ path: [] as string[], schema: flatten(root, root) }];
  for (const parent of objects) {
    const properties = asObject(parent.schema.properties);
    const required = new Set(requiredOf(parent.schema));
    for (const key of new Set([...Object.keys(properties), ...required])) {
      if (slots.length >= MAX_SLOTS && !required.has(key)) continue;
      const [path, schema] = [[...parent.path, key], flatten(properties[key], root)];
      const opens = required.has(key) && requiredOf(schema).length > 0 && objects.length < 10;
      if (opens) objects.push({ path, schema });
      else slots.push(slotOf(path, schema, required.has(key), root));
    }
  }
  const seen = new Set<string>();
  const shared = new Set<string>();
  for (const term of slots.flatMap((slot) => [...slot.hints.union(new Set(slot.name))])) {
    (seen.has(term) ? shared : seen).add(term);
  }
  return slots.map((slot, position) => ({ ...slot, position, hints: slot.hints.difference(shared) }));
}

/** How well a mention suits a slot. 0 where it must not be used. */
export function fit(slot: Slot, mention: Mention): number {
  if (valueFor(slot, mention) === undefined) return 0;
  const role: RoleRule | undefined = slot.role && ROLES[slot.role];
  const pointed = pointing(slot, mention);
  const shaped = role?.shape?.(mention);
  const told = mention.kind === "quoted" || NAMING.test(mention.before) || /: *$/.test(mention.before);
  const spelled = slot.role === "id" && /^[A-Z]{2,}$/.test(mention.text);
  if (shaped === false && !spelled && !(told && pointed >= POINTED_AT)) return 0;
  let score = pointed + (isNumeric(slot.element) ? 3 : AS_TEXT[mention.kind]);
  if (shaped) score += slot.role === "id" ? idFit(mention) : 5;
  if (role?.kind === mention.kind) score += 3;
  if (role?.cue?.test(mention.before.slice(-20).toLowerCase())) score += cueWeight(slot, mention);
  if (NAMING.test(mention.before)) score += 2;
  if (slot.description.includes(`"${mention.text}"`) || slot.element.pattern) score += 2;
  if (slot.required) return score + 1;
  // Stray lower-case words are everywhere, so an optional parameter takes them only when it is named.
  const trusted = mention.kind !== "phrase" || pointed >= POINTED_AT || slot.role === "text";
  return trusted && score >= (slot.role === "text" ? 5 : POINTED_AT) ? score : 0;
}

/** The mention as a value of the slot's type, if it is valid as one. */
export function valueFor({ element, description }: Slot, { text, kind }: Mention): unknown {
  if (element.type === "boolean") return /^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined;
  const number = kind === "number" ? parseFloat(text.replaceAll(",", "")) : undefined;
  const wantsJapanese = /\p{sc=Hiragana}/u.test(description);
  const word = (kind === "quoted" || wantsJapanese ? undefined : romanized(text)) ?? text;
  const forms = element.type === undefined ? [number, word] : [word, number, `${text}T00:00:00Z`];
  return forms.slice(0, kind === "date" ? 3 : 2).find((value) =>
    value !== undefined && accepts(element, value)
  );
}

/** Whether the words around a mention name the slot: `year=2024`, "a base of 10", "3 guests". */
function pointing(slot: Slot, { before, after, kind }: Mention): number {
  const key = /([\w.-]+)"? *[=:] *$/.exec(before.slice(-80))?.[1];
  if (key?.toLowerCase() === slot.key.toLowerCase()) return 20;
  if (before.endsWith("=")) return -20;
  const said = before.slice(-80).replace(/\btitled\b/i, "title").replace(/\b(named|called)\b/i, "name");
  const earlier = terms(said.split(/[,.;]|\band\b/).at(-1)!).slice(-3);
  const next = kind === "phrase" ? [] : terms(/^[ -]?\p{L}*/u.exec(after)![0]);
  const named = (term: string | undefined): boolean => term !== undefined && slot.name.includes(term);
  const near = earlier.filter(named).length + 2 * next.filter(named).length;

  const hinted = [...earlier.slice(-1), ...next].some((term) => slot.hints.has(term));
  return (named(earlier.at(-1)) ? 4 : 0) + 2 * near + Number(hinted) * (kind === "phrase" ? 0.5 : 3);
}

/** "For" leads to a query in "search for cats", but not in "Matsudo for 2022" or "at least". */
function cueWeight({ role, element }: Slot, { kind }: Mention): number {
  if (kind === "number" && !isNumeric(element)) return 0.5;
  return kind === "phrase" && role !== "text" ? 0.5 : 3;
}

function idFit({ text, before }: Mention): number {
  return /^(19|20)\d\d$/.test(text) && !before.endsWith("#") ? 0 : 3;
}

function slotOf(
  path: string[],
  schema: JsonObject,
  required: boolean,
  root: unknown,
): Omit<Slot, "position"> {
  const key = path.at(-1)!;
  const words = key.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_.-]+/g, " ").toLowerCase();
  const element = schema.type === "array" ? flatten(schema.items, root) : schema;
  const role = (Object.keys(ROLES) as Role[]).find((name) => ROLES[name].name.test(words));
  const description = asString(schema.description) ?? "";
  const hints = new Set(terms(description.slice(0, 120)));
  return { path, key, schema, element, required, name: terms(key), description, role, hints };
}
