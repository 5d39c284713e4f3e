// Parsers that are called directly.
import { Buffer } from "node:buffer";
import { deflateRawSync } from "node:zlib";
import { findSection, splitSections } from "../../../base/markdown-sections.ts";
import { splitWords } from "../../../base/split-words.ts";
import { parsePairs, typeArguments } from "../../../cli/call/tool-arguments.ts";
import { matchTemplate } from "../../../mcp/methods/uri-template.ts";
import { isExample, writtenCalls } from "../../../diagnosis/signs/written-calls.ts";
import { redactedLine } from "../../../trace/redact.ts";
import { FrameReader } from "../../../trace/tap/frame-reader.ts";
import { mutateText } from "./mutate.ts";
import { json, SCHEMA, WRITTEN_CALLS } from "./seeds.ts";
import type { Target } from "./target.ts";

const MARKDOWN =
  "---\na: 1\n---\n# One #\n\nText\n\n```sh\n# no heading\n```\n\nTwo\n===\n\n## [History](a) `b`\n~~~\n";
const SECRETS = json({
  password: "a",
  env: 'API_KEY="abcdefgh1"',
  url: "https://u:p@example.com/?token=abc",
  inner: JSON.stringify({ secret: "Bearer abc123def", key: "sk-abcdefgh12345678" }),
});

export const TEXT_TARGETS: Record<string, Target> = {
  "written-calls"(given) {
    const text = given.text(WRITTEN_CALLS);
    isExample(text);
    given.refused = writtenCalls(text, (name) => name).length === 0;
  },
  redaction(given) {
    const body = given.text(SECRETS);
    const request = { method: "POST", url: "/", headers: { authorization: body.slice(0, 60_000) }, body };
    JSON.parse(
      redactedLine({ v: 1, at: "", event: "a", wire: "model", request, response: { status: 200, body } }),
    );
  },
  async "websocket-frames"(given) {
    const packed = deflateRawSync(WRITTEN_CALLS[0]!);
    const frames =
      `\x81\x02{}\x01\x01a\x89\x00\x80\x01b\x82\x7e\x00\x01a\xc1${String.fromCharCode(packed.length)}` +
      `${packed.toString("latin1")}\x88\x02\x03\xe8`;
    const bytes = Buffer.from(mutateText(frames, given.random), "latin1");
    if (bytes.length > 0) bytes[given.random.int(0, bytes.length - 1)] = given.random.int(0, 255);
    given.write("input.txt", bytes.toString("hex"));
    const reader = new FrameReader("server", "permessage-deflate");
    const cut = given.random.int(0, bytes.length);
    const events = [...await reader.read(bytes.subarray(0, cut)), ...await reader.read(bytes.subarray(cut))];
    reader.close();
    given.refused = events.some(({ kind }) => kind === "unreadable");
  },
  markdown(given) {
    given.refused = !findSection(splitSections(given.text([MARKDOWN])), "One");
  },
  "uri-template"(given) {
    const [template = "", uri = ""] = given.text(["a://{id}/{+path}.{x*}{/b}{?q,r} a://7/x%20/y.z/b?q=1"])
      .split(" ");
    given.refused = !matchTemplate(template, uri);
  },
  "tool-arguments": (given) =>
    given.mayRefuse(() => {
      const line = given.text([`id=7 code="A B" tags='["bug"]' tags=task owner:='{"email":"a"}' a\\ b=1`]);
      JSON.stringify(typeArguments(parsePairs(splitWords(line)), SCHEMA));
    }),
};
