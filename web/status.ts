import { HTTPException } from "hono/http-exception";
import { BrokenRequest } from "../base/body.ts";
import { UserError } from "../base/errors.ts";
import { StoreFailure } from "../store/store.ts";

/** The HTTP status for what a route threw. */
export function statusOf(error: unknown): number {
  if (error instanceof HTTPException || error instanceof BrokenRequest) return error.status;
  return error instanceof UserError ? 400 : error instanceof StoreFailure ? 503 : 500;
}
