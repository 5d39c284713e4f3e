import { transcribe } from "../../base/event-stream.ts";
import type { ModelInterceptor } from "../../mock/model/endpoint.ts";
import { quirksOn } from "../../mock/model/models.ts";
import type { ApiResponse, QuirkEntry } from "../../wires/mock-api.ts";

/** Ids, signatures and times, in which two replies to one request differ. */
const MINTED = /[\da-f]{24,}|[\w+/-]{40,}=*|\b\d{10}\b|\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/**
 * Gives the mock model a quirk, whichever model the program names, and notes whether it changed a reply. With no quirk
 * the model stays plain, and the probe notes each quirk that would have changed one.
 */
export class QuirkProbe {
  readonly biting = new Map<string, QuirkEntry>();

  constructor(private readonly quirk?: string) {}

  readonly intercept: ModelInterceptor = async (serve, wire) => {
    const known = quirksOn(wire).filter(({ name }) => (this.quirk ?? name) === name);
    const untried = known.filter(({ name }) => !this.biting.has(name));
    const plain = untried.length > 0 ? await serve().then(textOf, String) : undefined;
    for (const quirk of untried) {
      if (await serve(quirk.name).then(textOf, String) !== plain) this.biting.set(quirk.name, quirk);
    }
    return await serve(this.quirk && known[0]?.name);
  };
}

function textOf({ status, body }: ApiResponse): string {
  const text = body instanceof Uint8Array ? transcribe(body).body : [body].flat().join("");
  return `${status} ${text.replace(MINTED, "")}`;
}
