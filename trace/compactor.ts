import { Buffer } from "node:buffer";
import process from "node:process";
import { holdsLongInteger } from "../base/exact-json.ts";
import type { JsonObject } from "../base/json.ts";
import { dropCopiesOf } from "../base/memory.ts";
import { type Piece, PiecePool } from "../store/pieces.ts";
import type { Row } from "./row.ts";

/** The `v` of a compact line. A reader that knows only whole rows skips it, and asks for an upgrade. */
export const COMPACT_VERSION = 2;
/** These are shared as the text that they are. Any other field of a row is shared as its JSON. */
export const BODIES = [["request", "body"], ["response", "body"], ["response", "base64"]] as const;

/** What a compact line has in place of its long fields. docs/trace.md describes it. */
export interface Compact {
  /** Names the lines that share pieces. */
  series: string;
  /** A series that the same writer has given up, so that a reader can forget it. */
  after?: string;
  /** The number of the first of `pieces`. */
  first: number;
  pieces: (string | number[])[];
  /** The piece of each long field. */
  fields: Record<string, number>;
}

const MIN_LINE_LENGTH = 2048;
const MIN_FIELD_LENGTH = 512;
const PIECE_LENGTH = 512;
/** A series ends once it holds this much, beyond room for its longest row. Starting anew so costs a bounded share. */
const SPARE_BYTES = 32 * 2 ** 20;
/** A row whose pieces are lost still has these. */
const NEVER_SHARED = new Set(["request", "response", "debug", "event", "scope", "chat_id"]);

/** Turns rows into lines that hold only what the earlier lines of the series lack. Each line must reach the same file. */
export class Compactor {
  /** Whether the last compact line was the first of its series. */
  beganSeries = false;
  #series?: { name: string; pool: PiecePool; count: number; longest: number };
  #givenUp?: string;
  #fresh: Piece[] = [];

  /** Whether a row may get a compact line. Short rows stay as they are, and so do those whose digits only the line has. */
  static takes(line: string, row: Row): boolean {
    return line.length >= MIN_LINE_LENGTH && !holdsLongInteger(row.arguments) &&
      !holdsLongInteger(row.result);
  }

  /** The lines so far are out of a reader's reach. */
  restart(): void {
    this.#givenUp = this.#series?.name ?? this.#givenUp;
    this.#series = undefined;
  }

  /** The compact line in UTF-8, in parts. `line` is the row's JSON. Undefined where no field is long. */
  encode(line: string, row: Row): Uint8Array[] | undefined {
    const [rest, texts] = withoutLongFields(row);
    if (texts.length === 0) return undefined;
    this.beganSeries = !this.#series;
    const series = this.#series ??= {
      name: crypto.randomUUID().slice(-12),
      pool: new PiecePool(PIECE_LENGTH, (piece) => this.#fresh.push(piece)),
      count: 0,
      longest: 0,
    };
    const fields = Object.fromEntries(texts.map(([field, text]) => [field, series.pool.add(text).id]));
    const compact: Compact = {
      series: series.name,
      after: this.beganSeries ? this.#givenUp : undefined,
      first: series.count,
      pieces: this.#fresh.splice(0).map(({ key, parts }) => parts?.map(({ id }) => id) ?? key),
      fields,
    };
    series.count += compact.pieces.length;
    series.longest = Math.max(series.longest, line.length);
    if (series.pool.bytes > SPARE_BYTES + 1.5 * series.longest) this.restart();
    const json = Array.from(jsonParts(compact), (part) => Buffer.from(part));
    dropCopiesOf(line);
    const head = `${JSON.stringify(rest).slice(0, -1)},"compact":`;
    return [Buffer.from(head), ...json, Buffer.from(`,"crc32":${checksumOf(json)}}`)];
  }
}

/** CRC-32. Its module is slow to load, and most runs never need it. */
export function checksumOf(parts: (string | Uint8Array)[]): number {
  const { crc32 } = process.getBuiltinModule("node:zlib");
  return parts.reduce((sum, part) => crc32(part, sum), 0);
}

/** What `JSON.stringify` gives, a little at a time, since it may be huge. */
function* jsonParts({ pieces, fields, ...head }: Compact): Generator<string> {
  yield `${JSON.stringify(head).slice(0, -1)},"pieces":[`;
  for (let at = 0; at < pieces.length; at += 1000) {
    yield (at > 0 ? "," : "") + JSON.stringify(pieces.slice(at, at + 1000)).slice(1, -1);
  }
  yield `],"fields":${JSON.stringify(fields)}}`;
}

/** Null keeps the place of each field that is taken out. */
function withoutLongFields(row: Row): [rest: JsonObject, texts: [field: string, text: string][]] {
  const rest: JsonObject = { ...row, v: COMPACT_VERSION };
  const texts: [string, string][] = [];
  for (const [side, key] of BODIES) {
    const text = (row[side] as JsonObject | undefined)?.[key];
    if (typeof text !== "string" || text.length < MIN_FIELD_LENGTH) continue;
    texts.push([`${side}.${key}`, text]);
    rest[side] = { ...rest[side] as JsonObject, [key]: null };
  }
  for (const [field, value] of Object.entries(row)) {
    if (NEVER_SHARED.has(field) || (typeof value !== "object" && typeof value !== "string")) continue;
    const json = JSON.stringify(value);
    if (json.length < MIN_FIELD_LENGTH) continue;
    texts.push([field, json]);
    rest[field] = null;
  }
  return [rest, texts];
}
