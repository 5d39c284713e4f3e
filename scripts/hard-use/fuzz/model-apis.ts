// Each model API: its routes on a lab, and its readers.
import { Buffer } from "node:buffer";
import { parseCaptured } from "../../../base/captured.ts";
import { encodeMessage, Transcript } from "../../../base/event-stream.ts";
import { isObject } from "../../../base/json.ts";
import { readTrace } from "../../../trace/read/read-trace.ts";
import { redactedLine } from "../../../trace/redact.ts";
import type { Row } from "../../../trace/row.ts";
import { decodeRound } from "../../../wires/decode.ts";
import { wireNamed } from "../../../wires/wires.ts";
import { post, sharedLab, showTraces } from "./requests.ts";
import { json, pathsIn, ROOT } from "./seeds.ts";
import { once, type Target } from "./target.ts";

/** By the API's folder: the `event` of its rows, and the routes of its mock that take a request. */
const APIS: Record<string, [event: string, ...routes: string[]]> = {
  "chat-completions": ["chat.completions", "/v1/chat/completions"],
  responses: ["responses", "/v1/responses", "/v1/responses", "/v1/responses/input_tokens"],
  messages: ["messages", "/v1/messages", "/v1/messages", "/v1/messages/count_tokens"],
  gemini: [
    "gemini",
    "/v1beta/models/gemini-2.5:generateContent",
    "/v1beta/models/lab-model:streamGenerateContent?alt=sse",
    "/v1beta/models/gemini-2.5:streamGenerateContent",
    "/v1beta/models/lab-model:countTokens",
  ],
  ollama: ["ollama.chat", "/api/chat", "/api/chat", "/api/show"],
  bedrock: [
    "bedrock.converse",
    "/model/m/converse",
    "/model/claude/converse-stream",
    "/model/m/count-tokens",
  ],
};
/** Longer ones spend most changes on their tools' descriptions. */
const MAX_SEED_LENGTH = 20_000;

const captured = once(async () => {
  const rows: Row[] = [];
  const files = [/^healthy-.*har$/, /\.har$/, /two-rounds/];
  for (
    const path of ["cases", "reports", "clients"].flatMap((at, n) => pathsIn(`fixtures/${at}`, files[n]!))
  ) {
    for await (const { row } of readTrace(path)) rows.push(row);
  }
  return rows.filter(({ request }) => request?.body && request.body.length < MAX_SEED_LENGTH);
});

/** The captures' rounds, and the sample of the contract suite, plain and streamed. */
async function roundsOf(folder: string, event: string): Promise<Row[]> {
  const { path, request, plain, stream } = (await import(`${ROOT}wires/${folder}/sample.test.ts`)).sample;
  // Bedrock's mock would refuse every request for this result.
  const text = (stream: boolean): string =>
    JSON.stringify({ ...request, stream }).replace('"json":[]', '"json":{}');
  const samples = [JSON.stringify(plain), stream].map((body, n): Row => ({
    v: 1,
    at: "",
    event,
    wire: "model",
    request: { method: "POST", url: path, headers: {}, body: text(n > 0) },
    response: { status: 200, headers: {}, body },
  }));
  return [...samples, ...samples, ...(await captured()).filter((row) => row.event === event)];
}

export const API_ROUTES: Record<string, Target> = {};
export const API_READERS: Record<string, Target> = {
  "event-stream"(given) {
    const payloads = json({ delta: { text: "a" } }, { bytes: btoa('{"type":"ping"}') }, { message: "No" });
    const bytes = Buffer.concat(Array.from({ length: 3 }, () => {
      const name = given.random.pick([":event-type", ":exception-type", ":error-code"]);
      return encodeMessage(
        { [name]: given.random.pick(["chunk", "contentBlockDelta"]) },
        given.text(payloads),
      );
    }));
    const place = (): number => given.random.int(0, bytes.length - 1);
    if (given.random.next() < 0.5) bytes[place()] = given.random.int(0, 255);
    given.write("input.txt", bytes.toString("hex"));
    const [transcript, cut] = [new Transcript(), place()];
    const body = transcript.write(bytes.subarray(0, cut)) + transcript.write(bytes.subarray(cut)) +
      transcript.end();
    const request = { method: "POST", url: "/model/m/converse-stream", headers: {}, body: "{}" };
    decodeRound({ request, response: { status: 200, headers: {}, body } });
    given.refused = body.includes("not a whole message");
  },
};

for (const [folder, [event, ...routes]] of Object.entries(APIS)) {
  const rounds = once(() => roundsOf(folder, event));
  API_ROUTES[`${folder}-route`] = async (given) => {
    const lab = await sharedLab();
    const body = given.text((await rounds()).map(({ request }) => request!.body!));
    const headers = event === "messages" ? { "anthropic-version": "2023-06-01" } : {};
    await given.read(post(lab, `/scope/a${given.random.pick(routes)}`, body, headers));
    await showTraces(given, lab, "/scope/a");
  };
  API_READERS[`${folder}-reader`] = async (given) => {
    const row = structuredClone(given.random.pick(await rounds()));
    const side = given.random.pick([row.request!, row.response ?? row.request!]);
    side.body = given.text([side.body ?? ""]);
    given.refused = decodeRound(row) === undefined;
    JSON.parse(redactedLine(row));
    const [{ edits, mapUserText }, body] = [wireNamed(event)!, parseCaptured(row.request!.body!)];
    if (!isObject(body)) return;
    mapUserText(body, () => "");
    edits.forceCall?.(edits.withoutSystemPrompt(edits.mapTools(body, (tool) => tool)));
    edits.withoutHostedTools(edits.withTarget(body, { model: "m", stream: true }));
  };
}
