import { createHash } from "node:crypto";

/** Only Anthropic can check its own, so a history that began there may go on with the mock. */
const ANTHROPICS = /^[EC][A-Za-z0-9+/]{99,}={0,2}$/;

/** It follows from the text alone, so any instance can check it. */
export function sign(thinking: string): string {
  return `lab${createHash("sha256").update(thinking).digest("base64")}`;
}

export function isSigned(thinking: string, signature: string): boolean {
  return signature === sign(thinking) || ANTHROPICS.test(signature);
}
