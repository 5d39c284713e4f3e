// Messages keep the key phrase of Google's own error, since clients and people search for it.
import { asString, formatPath, isObject, type JsonObject, spelled } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { ApiError } from "../api-error.ts";
import { checkTools } from "../providers/check.ts";
import { callingConfig, declaredTool } from "./decode-request.ts";
import { fieldsOf, listOf } from "./proto-json.ts";
import { respelled } from "./schema.ts";

const ROLE = /^(?:user|model|assistant|function|tool|)$/i;
const NUMBERS = ["temperature", "topP", "topK", "seed", "maxOutputTokens", "candidateCount"];

/** The fields of a request, unless Gemini would refuse its shape. */
export function checkedRequest(body: unknown): JsonObject {
  if (!isObject(body)) throw invalidPayload("Root element must be a message.");
  const request = fieldsOf(body);
  const contents = messagesAt(request.contents, "contents");
  if (contents.length === 0) throw invalidField("contents", "contents is not specified");
  contents.forEach(checkContent);
  if (request.cachedContent) {
    const message = `CachedContent not found (or permission denied): ${quote(request.cachedContent)}.`;
    throw new ApiError(`${message} The mock model keeps no caches.`, null, null, 403);
  }
  const config = fieldsOf(request.generationConfig);
  for (const name of NUMBERS) {
    if (config[name] === undefined || Number.isFinite(Number(spelled(config[name])))) continue;
    throw invalidPayload(
      `Invalid value at 'generation_config.${name}': ${quote(config[name])} is no number.`,
    );
  }
  if (Number(config.maxOutputTokens) < 1) {
    throw invalidField("generation_config.max_output_tokens", "max_output_tokens must be positive.");
  }
  checkOffer(request);
  return request;
}

function checkContent({ role = "", parts }: JsonObject, index: number): void {
  if (typeof role !== "string" || !ROLE.test(role)) {
    throw new ApiError(`Please use a valid role: user, model. contents[${index}] has ${quote(role)}.`);
  }
  const place = `contents[${index}].parts`;
  const given = messagesAt(parts, place);
  if (given.length === 0) throw invalidField(place, "contents.parts must not be empty.");
  for (const [at, { text = "", functionCall, functionResponse }] of given.entries()) {
    if (typeof text !== "string") {
      throw invalidPayload(`Invalid value at '${place}[${at}].text': ${quote(text)}.`);
    }
    checkFunctionPart(functionCall, `${place}[${at}].function_call`, "args");
    checkFunctionPart(functionResponse, `${place}[${at}].function_response`, "response");
  }
}

function checkFunctionPart(part: unknown, place: string, data: string): void {
  if (part === undefined) return;
  const { name, [data]: value = {} } = fieldsOf(part);
  if (!asString(name)) throw invalidField(`${place}.name`, "Name cannot be empty.");
  if (isObject(value)) return;
  throw invalidPayload(
    `Invalid value at '${place}.${data}' (type.googleapis.com/google.protobuf.Struct): ` +
      `it must be an object, and is ${quote(value)}.`,
  );
}

function checkOffer(request: JsonObject): void {
  const declared = messagesAt(request.tools, "tools").flatMap((entry, index) => {
    if (entry.type === "function") {
      throw invalidPayload(`Unknown name "type" at 'tools[${index}]': Cannot find field.`);
    }
    const list = `tools[${index}].function_declarations`;
    return messagesAt(entry.functionDeclarations, list).map((fields, at) => ({
      fields,
      place: `${list}[${at}]`,
    }));
  });
  const tools = declared.map(({ fields, place }) => {
    if (fields.parameters && fields.parametersJsonSchema) {
      throw invalidField(place, "parameters and parameters_json_schema must not both be set.");
    }
    return {
      ...declaredTool(fields),
      parameters: respelled(fields.parametersJsonSchema ?? fields.parameters),
    };
  });
  for (const { rule, tool, path, message, fix } of checkTools("gemini", tools)) {
    // Google documents this rule, and no refusal for it is on record.
    if (rule === "property_name") continue;
    const place = tool === undefined ? "tools" : `${declared[tool]!.place}.${formatPath(path)}`;
    if (rule === "unknown_keyword") {
      throw invalidPayload(`U${message.slice(1)} at '${place}': Cannot find field. ${fix}`);
    }
    throw invalidField(place, `${path[0] === "name" ? "Invalid function name: " : ""}${message}. ${fix}`);
  }
  const names = tools.map(({ name }) => name);
  const unknown = callingConfig(request).allowed.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw invalidField(
    "tool_config.function_calling_config.allowed_function_names",
    `${quote(unknown)} is not in function_declarations.${didYouMean(unknown, names)}`,
  );
}

function messagesAt(repeated: unknown, place: string): JsonObject[] {
  const odd = [repeated ?? []].flat().find((one) => !isObject(one));
  if (odd === undefined) return listOf(repeated);
  throw invalidPayload(`Invalid value at '${place}': expected an object, and got ${quote(odd)}.`);
}

function invalidPayload(message: string): ApiError {
  return new ApiError(`Invalid JSON payload received. ${message}`);
}

function invalidField(place: string, message: string): ApiError {
  return new ApiError(`* GenerateContentRequest.${place}: ${message}`);
}
