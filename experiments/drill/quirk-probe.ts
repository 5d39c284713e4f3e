import { transcribe } from "../../base/event-stream.ts";
import type { ModelInterceptor } from "../../mock/model/endpoint.ts";
import { quirksOn } from "../../mock/model/models.ts";
import type { State } from "../../store/store.ts";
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

  readonly intercept: ModelInterceptor = async (serve, wire, state) => {
    const trial = (forced?: string): Promise<string> =>
      serve({ forced, state: readOnly(state), notes: {} }).then(textOf, String);
    const known = quirksOn(wire).filter(({ name }) => (this.quirk ?? name) === name);
    const untried = known.filter(({ name }) => !this.biting.has(name));
    const plain = untried.length > 0 ? await trial() : undefined;
    for (const quirk of untried) {
      if (await trial(quirk.name) !== plain) this.biting.set(quirk.name, quirk);
    }
    return await serve({ forced: this.quirk && known[0]?.name });
  };
}

/** A trial must not move a recording on, or store a reply. */
function readOnly(state: State): State {
  return {
    get: (key) => state.get(key),
    update: async (key, change) => change(await state.get(key)),
    clear: () => Promise.resolve(),
  };
}

function textOf({ status, body }: ApiResponse): string {
  const text = body instanceof Uint8Array ? transcribe(body).body : [body].flat().join("");
  return `${status} ${text.replace(MINTED, "")}`;
}
