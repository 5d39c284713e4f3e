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
  path: /:(?:generateContent|streamGenerateContent)$/,
  replySign: /"(?:candidates|promptFeedback)"\s*:/,
  hasShape: (body, { url }) =>
    !OTHER_JOBS.test(pathOf(url)) && listOf(unwrapped(body).contents).some((content) => content.parts),
  decodeRequest: decodeGeminiRequest,
  readReply: readGeminiReply,
  resultsWithoutIds: true,
  mapUserText,
  edits,
  sdk: { variable: "GOOGLE_GEMINI_BASE_URL", path: "" },
  keyIn: (headers, url) =>
    headers.get("x-goog-api-key") ?? URL.parse(url)?.searchParams.get("key") ?? undefined,
  address: {
    suffix: /\/models\/[^/]+:(?:generateContent|streamGenerateContent)$/,
    path: (base, { model = "", stream }) =>
      `${base}/models/${encodeURIComponent(model.replace(/^models\//, "")).replaceAll("%3A", ":")}:` +
      (stream ? "streamGenerateContent?alt=sse" : "generateContent"),
    headers,
    keyVariable: "GEMINI_API_KEY",
  },
};

/** The client's name tells a lab whose `/v1/models` is meant. Vertex AI takes an OAuth token instead of a key. */
function headers(key: string | undefined): Record<string, string> {
  const name = { "x-goog-api-client": NAME };
  if (!key) return name;
  return { ...name, ...key.startsWith("ya29.") ? bearer(key) : { "x-goog-api-key": key } };
}
