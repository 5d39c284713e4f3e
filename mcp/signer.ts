import { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";

/** Seals text that travels through a client. The purpose keeps one kind of token from passing as another. */
export class Signer {
  constructor(private readonly secret: string) {}

  digest(purpose: string, text: string): Buffer {
    return createHmac("sha256", this.secret).update(`${purpose}\n${text}`).digest();
  }

  seal(purpose: string, text: string): string {
    return `${text}.${this.digest(purpose, text).toString("base64url", 0, 18)}`;
  }

  /** The sealed text, or undefined where the seal is not this signer's. */
  open(purpose: string, token: string): string | undefined {
    const text = token.slice(0, Math.max(0, token.lastIndexOf(".")));
    return sameSecret(this.seal(purpose, text), token) ? text : undefined;
  }
}

export function sameSecret(expected: string, given: string): boolean {
  const [a, b] = [Buffer.from(expected), Buffer.from(given)];
  return a.length === b.length && timingSafeEqual(a, b);
}
