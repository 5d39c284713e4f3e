/** A refusal with OpenAI's status and error shape. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    message: string,
    readonly param: string | null = null,
    readonly code: string | null = null,
    readonly status = 400,
  ) {
    super(message);
  }

  get body(): string {
    const { message, param, code, status } = this;
    const type = status >= 500 ? "server_error" : "invalid_request_error";
    return JSON.stringify({ error: { message, type, param, code } });
  }
}
