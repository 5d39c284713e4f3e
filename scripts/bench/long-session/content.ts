import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { JsonObject } from "../../../base/json.ts";
import { type Random, seededRandom } from "../../../base/random.ts";

export interface LongSession {
  /** As for `--api`. */
  api?: string;
  stream?: boolean;
  tools?: number;
  /** How many calls the model makes, one a round, before it answers. */
  rounds?: number;
  fileBytes?: number;
  /** Each result also has an image of this many characters of base64. */
  screenshotBytes?: number;
}

export const PROMPT = "Read the source files one by one, and tell me what this project does.";
const WORDS =
  ("account branch buffer cache column commit config cursor draft entry event field filter folder group handler " +
    "index issue label layout limit member module notice order owner page parser project query queue range record report " +
    "review route schema source status stream table target thread update value version window worker").split(
      " ",
    );

export function withDefaults(session: LongSession): Required<LongSession> {
  return {
    api: "chat",
    stream: false,
    tools: 100,
    rounds: 400,
    fileBytes: 1500,
    screenshotBytes: 0,
    ...session,
  };
}

export function systemPrompt(): string {
  const random = seededRandom("system");
  return `You are a coding agent.\n${
    Array.from({ length: 60 }, () => `- Mind the ${words(random, 12)}.`).join("\n")
  }`;
}

/** The first is the one that is called. */
export function toolsOf(count: number): JsonObject[] {
  const random = seededRandom("tools");
  const text = (): JsonObject => ({ type: "string", description: `The ${words(random, 8)}.` });
  return Array.from({ length: count }, (_, n) => ({
    name: n === 0 ? "read_file" : `${random.pick(WORDS)}_${random.pick(WORDS)}_${n}`,
    description: n === 0 ? "Read a file of the project." : `Works on the ${words(random, 25)}.`,
    inputSchema: {
      type: "object",
      properties: { path: text(), filter: text(), format: text() },
      required: ["path"],
    },
  }));
}

/** Source code, with the quotes and line breaks that JSON has to escape. No two paths give the same. */
export function fileAt(path: string, bytes: number): string {
  const random = seededRandom(path);
  let text = `// ${path}\n`;
  while (text.length < bytes) {
    const [name, called] = [random.pick(WORDS), random.pick(WORDS)];
    text += `export const ${name}${random.int(1, 999)} = ${called}("${words(random, 3)}", ${
      random.int(1, 99_999)
    });\n`;
  }
  return text.slice(0, bytes);
}

/** Noise, as a compressed image is. */
export function screenshotAt(path: string, length: number): string {
  const noise = createHash("shake128", { outputLength: Math.floor(length / 4) * 3 }).update(path).digest();
  return Buffer.from(noise).toString("base64");
}

function words(random: Random, count: number): string {
  return Array.from({ length: count }, () => random.pick(WORDS)).join(" ");
}
