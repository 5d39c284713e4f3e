import { crc32 } from "node:zlib";
import { holdsLongInteger } from "../base/exact-json.ts";
import type { JsonObject } from "../base/json.ts";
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
const PIECE_LENGTH = 768;
/** A series ends once it holds this much, beyond twice its longest row. Starting anew so costs a bounded share. */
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

  /** `line` is the row's JSON, and is what comes back where no field is long. */
  encode(line: string, row: Row): string {
    const [rest, texts] = withoutLongFields(row);
    if (texts.length === 0) return line;
    if (this.#series && this.#series.pool.bytes > SPARE_BYTES + 2 * this.#series.longest) this.restart();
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
    const json = JSON.stringify(compact);
    return `${JSON.stringify(rest).slice(0, -1)},"compact":${json},"crc32":${crc32(json)}}`;
  }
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
