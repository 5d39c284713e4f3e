// Measures both error rates of redaction on other people's files. docs/trace.md gives the method.
// deno run -A scripts/redaction-rates.ts damage|leaks tune|report [--show] < LIST-OF-FILES
import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { redactedLine } from "../trace/redact.ts";

/** A line that sets something. It is looser than redaction's own rules, and shares no code with them. */
const SETTING = /^([\s#;/<-]*(?:export |ENV )?["']?([\w.:/-]+?)["']?(?: *[:=] *|>)["']?)([^\s"'<,;]+)/;
const CREDENTIAL = /pass|pwd|secret|token|[_.-]key|apikey|credential/i;
const ABOUT_ONE =
  /(?:file|path|dir|url|uri|id|name|user|type|length|size|ttl|enabled?|public_?key|host|port|endpoint)s?$/i;
const NO_LITERAL = /^(?:[$/.{[|>~]|\w+:\/\/|(?:true|false|yes|no|null|\d{1,5}[smhd]?)$)/i;
const WORDS = ["maple", "otter", "violet", "anchor", "pepper", "comet", "walnut", "harbor"];

const digest = (seed: string, encoding: "hex" | "base64"): string =>
  createHash("sha256").update(seed).digest(encoding);

function madeUpSecret(seed: string): string {
  const hex = digest(seed, "hex");
  const [kind = 0, first = 0, second = 0] = [0, 2, 4].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const [a, b] = [WORDS[first % 8]!, WORDS[second % 8]!];
  const base64 = digest(seed, "base64");
  const typed = `${a[0]!.toUpperCase()}${a.slice(1)}${"!@#%"[second % 4]}${first}${b}`;
  return [hex.slice(0, 32), base64, base64.replace(/\W/g, "").slice(0, 20), typed, a + b][kind % 5]!;
}

/** The file as it stands in a row after a tool has read it. */
function recorded(file: string): string {
  const body = JSON.stringify({ result: { content: [{ type: "text", text: file }] } });
  const row = JSON.parse(
    redactedLine({ v: 1, at: "", event: "tools/call", response: { status: 200, body } }),
  );
  return JSON.parse(row.response.body).result.content[0].text;
}

function damage(lines: string[]): { of: number; wrong: string[] } {
  const original = new Set(lines);
  const changed = recorded(lines.join("\n")).split("\n").map((line, i) => [line, lines[i]] as const)
    .filter(([line]) => !original.has(line));
  return {
    of: lines.length,
    wrong: changed.map(([line, was]) => `${was?.trim().slice(0, 110)}  →  ${line.trim()}`),
  };
}

function leaks(lines: string[]): { of: number; wrong: string[] } {
  const planted = new Map<number, string>();
  const filled = lines.map((line, i) =>
    line.replace(SETTING, (whole, start, name, value) => {
      if (!CREDENTIAL.test(name) || ABOUT_ONE.test(name) || NO_LITERAL.test(value)) return whole;
      planted.set(i, madeUpSecret(`${i} ${line}`));
      return start + planted.get(i);
    })
  );
  const kept = recorded(filled.join("\n"));
  const left = [...planted].filter(([i, secret]) =>
    secret.length > 12 ? kept.includes(secret.slice(-12)) : kept.includes(filled[i]!)
  );
  return { of: planted.size, wrong: left.map(([i]) => filled[i]!.trim()) };
}

const [kind, half, show] = Deno.args;
const seen = new Set<string>();
const total = { files: 0, filesWrong: 0, of: 0, wrong: 0 };
for (const path of (await text(Deno.stdin.readable)).split("\n").filter(Boolean)) {
  const file = Deno.readTextFileSync(path);
  const hash = digest(file, "hex");
  if (seen.has(hash) || hash < "8" !== (half === "tune")) continue;
  seen.add(hash);
  const { of, wrong } = (kind === "damage" ? damage : leaks)(file.split("\n"));
  total.files += Math.sign(of);
  total.filesWrong += Math.sign(wrong.length);
  total.of += of;
  total.wrong += wrong.length;
  if (show) wrong.forEach((line) => console.log(line.slice(0, 220)));
}
console.log(total);
