import type { ZodType } from "zod";
import { formatPath, valueAt } from "../base/json.ts";
import { quote } from "../base/text.ts";
import { ApiError } from "./api-error.ts";

/** Refuses a body that does not have the shape of a request, in OpenAI's words. */
export function readRequest<Shape>(schema: ZodType<Shape>, body: unknown): Shape {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  const param = formatPath(issue.path);
  const given = valueAt(body, issue.path);
  if (param === "") throw new ApiError(`The body must be a JSON object, but it is ${quote(given)}.`);
  if (given === undefined) {
    throw new ApiError(`Missing required parameter: '${param}'.`, param, "missing_required_parameter");
  }
  if (issue.code === "too_small" && issue.origin === "array") {
    throw new ApiError(
      `Invalid '${param}': empty array. Expected at least one element.`,
      param,
      "empty_array",
    );
  }
  const kind = issue.code === "invalid_type" ? "type" : "value";
  const wanted = issue.message.replace(/^Invalid \w+: /, "").replace(/, received \w+$/, "");
  throw new ApiError(
    `Invalid ${kind} for '${param}': ${wanted}, but got ${quote(given)}.`,
    param,
    `invalid_${kind}`,
  );
}
