import { asObject, spelled } from "../../base/json.ts";
import { pathOf } from "../request-parts.ts";
import { mapUserMessages, mapWords } from "../user-text.ts";
import type { SocketWire } from "../wire.ts";
import { RealtimeDecoder } from "./decoder.ts";

const EVENT =
  /"type"\s*:\s*"(?:session\.(?:update|created)|(?:conversation\.item|(?:in|out)put_audio_buffer|response)\.)/;
const SPEECH_EVENT = /input_audio_buffer\.append$|input_(?:audio_transcription|transcript)\.(?!failed)/;

export const realtime: SocketWire = {
  name: "realtime",
  title: "OpenAI Realtime",
  provider: "openai",
  recognises: (request, frames) =>
    pathOf(request?.url).endsWith("/realtime") || frames.some(({ text }) => EVENT.test(text ?? "")),
  decoder: (url) => new RealtimeDecoder(url),
  mapUserText: (event, change) =>
    SPEECH_EVENT.test(spelled(event.type))
      ? asObject(mapWords(event, change))
      : mapUserMessages(event, change),
  noRetest: "A Realtime response depends on a live session and its audio, so it cannot be sent again. " +
    "Say the same to a text model with chat --tool-choice required: a call there points at the voice model.",
};
