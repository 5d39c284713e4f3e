import { checkMessage, invalidRequest, type RpcError, type RpcMessage } from "./jsonrpc.ts";
import { allowsBatches, type Revision } from "./revisions.ts";

const MAX_BATCH = 100;

export function checkBatch(batch: unknown[], revision: Revision): RpcMessage[] {
  if (!allowsBatches(revision)) throw noBatches(revision);
  if (batch.length === 0 || batch.length > MAX_BATCH) {
    throw invalidRequest(`A batch holds 1 to ${MAX_BATCH} messages, not ${batch.length}.`);
  }
  const messages = batch.map(checkMessage);
  if (messages.some((message) => "method" in message && message.method === "initialize")) {
    throw invalidRequest("initialize cannot be part of a batch.");
  }
  return messages;
}

export function noBatches(revision: Revision): RpcError {
  return invalidRequest(`Revision ${revision} has no batches. Send one message at a time.`);
}
