import { reasonOf } from "../base/errors.ts";
import { printable } from "../base/text.ts";

/**
 * Makes NODE_EXTRA_CA_CERTS mean the same in every command. Deno reads it for `fetch` and for `node:https`, which
 * the tap uses, but `fetch` refuses what `openssl req -x509` makes by default even when it is in the file: a
 * certificate that is its own authority. So `node:https` gets to check a certificate that `fetch` has refused.
 */
export function trustExtraCertificates({ quiet = false } = {}): void {
  const path = Deno.env.get("NODE_EXTRA_CA_CERTS");
  if (!path) return;
  const plain = fetch;
  globalThis.fetch = async (input, init) => {
    if (!/^https:/i.test(input instanceof Request ? input.url : String(input))) {
      return await plain(input, init);
    }
    const request = new Request(input, init);
    const spare = request.clone();
    try {
      return await plain(request);
    } catch (error) {
      // The handshake failed, so nothing has been sent.
      if (!reasonOf(error).includes("invalid peer certificate")) throw error;
      const { fetchOverNode } = await import("./fetch-over-node.ts");
      return await fetchOverNode(spare);
    }
  };
  const problem = !quiet && problemWith(path);
  if (problem) console.error(printable(`Warning: NODE_EXTRA_CA_CERTS names ${path}, which ${problem}.`));
}

function problemWith(path: string): string | undefined {
  try {
    if (!Deno.readTextFileSync(path).includes("-----BEGIN CERTIFICATE-----")) {
      return "holds no PEM certificate";
    }
  } catch (error) {
    return `cannot be read: ${reasonOf(error)}`;
  }
}
