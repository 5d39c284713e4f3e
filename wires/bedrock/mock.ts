import { EVENT_STREAM_TYPE } from "../../base/event-stream.ts";
import { asObject } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { ApiError } from "../api-error.ts";
import { promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, MockApi } from "../mock-api.ts";
import type { Round } from "../round.ts";
import { CONVERSE_PATH, decodeConverseRequest } from "./decode.ts";
import { checkRequest, thinkingOf } from "./refusals.ts";
import { converseResponse, converseStream, failedStream } from "./render.ts";
import { readConverseBody } from "./request-schema.ts";

const EXCEPTIONS: Record<number, string> = {
  401: "UnrecognizedClientException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
  424: "ModelErrorException",
  429: "ThrottlingException",
  500: "InternalServerException",
  503: "ServiceUnavailableException",
};
const INVALID_SEQUENCE = "Model produced invalid sequence as part of ToolUse.";
const REASONING = "I will see whether a tool is needed, and then answer.";

export const mock: MockApi = {
  summary: "/model/ID/converse, /model/ID/converse-stream, /model/ID/count-tokens and /foundation-models",
  routes: [
    { method: "POST", path: CONVERSE_PATH, serve: converse },
    { method: "POST", path: /^\/model\/(.+)\/count-tokens$/, serve: countTokens },
    { method: "GET", path: /^\/foundation-models$/, serve: listModels },
  ],
  renderError: ({ message, status }) => ({
    status,
    headers: { "x-amzn-errortype": EXCEPTIONS[status] ?? "ValidationException" },
    body: JSON.stringify({ message }),
  }),
};

async function converse({ url, params: [model], body }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const request = readConverseBody(body);
  const round = decodeConverseRequest(asObject(body), { url });
  const { quirk } = brain.find(model!);
  if (!brain.replays || quirk) checkRequest(request, round);
  checkSupport(quirk, round);
  const draft = await brain.reply(round, {
    json: round.structured ? { schema: round.answerSchema } : undefined,
    stops: request.inferenceConfig?.stopSequences ?? [],
    maxTokens: request.inferenceConfig?.maxTokens ?? undefined,
  });
  if (thinkingOf(request) !== "disabled") draft.reasoning ||= REASONING;
  const fails = quirk === "invalid-tool-sequence" && draft.calls.length > 0;
  if (!round.stream) {
    if (fails) throw new ApiError(INVALID_SEQUENCE, null, null, 424);
    return { body: converseResponse(draft, promptTokens(round)) };
  }
  return {
    headers: { "content-type": EVENT_STREAM_TYPE },
    body: fails
      ? failedStream("modelStreamErrorException", INVALID_SEQUENCE)
      : converseStream(draft, promptTokens(round)),
  };
}

function checkSupport(quirk: string | undefined, { stream, tools, toolChoice }: Round): void {
  if (quirk === "no-streamed-tools" && stream && tools.length > 0) {
    throw new ApiError("This model doesn't support tool use in streaming mode.");
  }
  if (quirk === "no-forced-choice" && toolChoice !== "auto") {
    const field = `toolConfig.toolChoice.${toolChoice === "required" ? "any" : "tool"}`;
    throw new ApiError(`This model doesn't support the ${field} field. Remove ${field} and try again.`);
  }
}

function countTokens({ params: [model], body }: ApiRequest, brain: Brain): ApiResponse {
  brain.find(model!);
  const { converse } = asObject(asObject(body).input);
  if (!converse) throw new ApiError("The mock model counts the tokens of input.converse, which is missing.");
  readConverseBody(converse);
  return {
    body: JSON.stringify({ inputTokens: promptTokens(decodeConverseRequest(asObject(converse), {})) }),
  };
}

function listModels(_: ApiRequest, brain: Brain): ApiResponse {
  const modelSummaries = brain.list().map(({ id, description, stage }) => ({
    modelId: id,
    modelArn: `arn:aws:bedrock:us-east-1::foundation-model/${id}`,
    modelName: id,
    providerName: NAME,
    inputModalities: ["TEXT"],
    outputModalities: ["TEXT"],
    responseStreamingSupported: true,
    inferenceTypesSupported: ["ON_DEMAND"],
    modelLifecycle: { status: "ACTIVE" },
    description,
    stage,
  }));
  return { body: JSON.stringify({ modelSummaries }) };
}
