// A thought signature is opaque to clients. The mock's carry their own checksum, so that checking one needs no state.
import { Buffer } from "node:buffer";
import { createHash, randomBytes } from "node:crypto";

const MARK = "toolcall-lab";
const NONCE_BYTES = 12;

/** Google's documented stand-ins, for a call that no Gemini model made. */
export const NO_SIGNATURE = "skip_thought_signature_validator";
const STAND_INS = [NO_SIGNATURE, "context_engineering_is_the_way_to_go"];

export function issueSignature(): string {
  return sealed(randomBytes(NONCE_BYTES)).toString("base64");
}

/** Another server's signature cannot be checked, so it passes on a call that the mock did not make. */
export function isIntact(signature: string, callId: string | undefined): boolean {
  const bytes = Buffer.from(signature, "base64");
  if (STAND_INS.includes(signature) || STAND_INS.includes(bytes.toString())) return true;
  if (bytes.includes(MARK)) {
    // SDKs that hold it as bytes write it back in the URL-safe alphabet.
    const whole = sealed(bytes.subarray(MARK.length, MARK.length + NONCE_BYTES));
    return signature === whole.toString("base64") || signature === whole.toString("base64url");
  }
  // Google's own are Protocol Buffers that start with the first or second field.
  const isGoogles = bytes.length > 40 && (bytes[0] === 0x0a || bytes[0] === 0x12);
  return isGoogles || (callId !== undefined && !callId.startsWith("call_"));
}

function sealed(nonce: Buffer): Buffer {
  return Buffer.concat([
    Buffer.from(MARK),
    nonce,
    createHash("sha256").update(nonce).digest().subarray(0, 12),
  ]);
}
