import { NAME } from "../../base/version.ts";
import { bearer, pathOf } from "../request-parts.ts";
import type { Wire } from "../wire.ts";
import { readGeminiReply } from "./decode-reply.ts";
import { decodeGeminiRequest, unwrapped } from "./decode-request.ts";
import { edits, mapUserText } from "./edits.ts";
import { listOf } from "./proto-json.ts";

/** They take `contents` too, and ask for no reply. */
const OTHER_JOBS = /:(?:countTokens|computeTokens|\w*[eE]mbed\w*)$|\/cachedContents$/;

export const gemini: Wire = {
  name: "gemini",
  title: "Gemini",
  provider: "gemini",
  genAi: { provider: "gcp.gemini", operation: "generate_content" },
  path: /:(?:generateContent|streamGenerateContent)$/,
  replySign: /"(?:candidates|promptFeedback)"\s*:/,
  hasShape: (body, { url }) =>
    !OTHER_JOBS.test(pathOf(url)) && listOf(unwrapped(body).contents).some((content) => content.parts),
  decodeRequest: decodeGeminiRequest,
  readReply: readGeminiReply,
  resultsWithoutIds: true,
  mapUserText,
  beforeMedia: /\\"inline(?:D|_d)ata\\": ?\{[^{}]{0,120}?\\"data\\": ?\\"/g,
  edits,
  sdk: { variable: "GOOGLE_GEMINI_BASE_URL", path: "" },
  keyIn,
  address: {
    suffix: /\/models\/[^/]+:(?:generateContent|streamGenerateContent)$/,
    path: (base, { model = "", stream }) =>
      `${base}/models/${encodeURIComponent(model.replace(/^models\//, "")).replaceAll("%3A", ":")}:` +
      (stream ? "streamGenerateContent?alt=sse" : "generateContent"),
    headers,
    keyVariable: "GEMINI_API_KEY",
  },
  flag: "gemini",
  client: async () => (await import("./client.ts")).client,
  mock: {
    serves,
    load: async () => (await import("./mock.ts")).mock,
    quirks: [{
      name: "malformed-function-call",
      description: "Withholds the call, and ends with the finishReason MALFORMED_FUNCTION_CALL",
      stage: "emit",
    }, {
      name: "call-as-tool-code",
      description: "Writes the call as text, in a tool_code block of Python",
      stage: "emit",
    }, {
      name: "prefixes-default-api",
      description: "Puts default_api. before the name of the tool",
      stage: "emit",
    }, {
      name: "drops-signature",
      description: "Leaves out the thought signature, as some gateways do, and then refuses the follow-up",
      stage: "answer",
      needs: ["a model that is not Gemini 1 or 2"],
    }],
    // Calls come whole, with an object for arguments, an optional id and STOP as their reason.
    lacks: [
      "max-128-tools",
      "drops-index",
      "reuses-index",
      "drops-call-id",
      "finishes-with-stop",
      "arguments-as-object",
      "arguments-cut-off",
      "arguments-encoded-twice",
    ],
  },
};

/** Other APIs have `/v1/models` too, so there the request must show that it is Google's. */
function serves(path: string, headers: Headers, url: string): boolean {
  if (
    /^\/v1(?:alpha|beta)\/|^\/v1\/models\/.+:(?:generateContent|streamGenerateContent|countTokens)$/.test(
      path,
    )
  ) {
    return true;
  }
  return /^\/v1\/models(?:\/|$)/.test(path) &&
    (headers.has("x-goog-api-client") || keyIn(headers, url) !== undefined);
}

function keyIn(headers: Headers, url: string): string | undefined {
  return headers.get("x-goog-api-key") ?? URL.parse(url)?.searchParams.get("key") ?? undefined;
}

/** The client's name tells a lab whose `/v1/models` is meant. Vertex AI takes an OAuth token instead of a key. */
function headers(key: string | undefined): Record<string, string> {
  const name = { "x-goog-api-client": NAME };
  if (!key) return name;
  return { ...name, ...key.startsWith("ya29.") ? bearer(key) : { "x-goog-api-key": key } };
}
