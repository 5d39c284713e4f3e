import type { Hint } from "../../base/advice.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";

/** No JSON-RPC answer came. The message names the server and says what to check. */
export class ConnectionError extends UserError {
  override name = "ConnectionError";

  constructor(
    readonly kind:
      | "unreachable"
      | "status"
      | "reply"
      | "exit"
      | "timeout"
      | "revision"
      | "old_transport"
      | "closed",
    message: string,
    /** The HTTP status, where that is the fault. */
    readonly status?: number,
    hint?: Hint,
  ) {
    super(message, { hint });
  }
}

/** The server answered with a JSON-RPC error. */
export class ServerError extends UserError {
  override name = "ServerError";

  /** `error` is the reply's member of that name, as sent. */
  constructor(server: string, method: string, readonly error: unknown) {
    super(`${server} answered ${method} with ${describeRpcError(error)}`);
  }

  get code(): unknown {
    return asObject(this.error).code;
  }
}

export function describeRpcError(error: unknown): string {
  const { code, message, data } = asObject(error);
  if (typeof message !== "string") return `the error ${quote(error, 500)}`;
  const number = code === undefined ? "" : ` ${quote(code)}`;
  return `error${number}: ${oneLine(message, 2000)}${data == null ? "" : ` ${quote(data, 500)}`}`;
}
