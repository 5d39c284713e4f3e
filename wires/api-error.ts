/** The mock model's refusal of a request. Each API renders it in its provider's shape. */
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
}
