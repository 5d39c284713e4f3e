import { Buffer } from "node:buffer";
import type { ServerResponse } from "node:http";
import type { Sink } from "./pump.ts";

/** The `endpoint` event is a stream's first, and is not looked for past this. */
const OPENING_BYTES = 8192;

/** A response in which the address of the old SSE transport's `endpoint` event is mapped. Only that event is held back. */
export function mappingEndpoint(response: ServerResponse, map: (address: string) => string): Sink {
  let passed = "";
  let held = "";
  let done = false;
  function write(chunk: Uint8Array): boolean {
    if (done) return response.write(chunk);
    held += Buffer.from(chunk).toString("latin1");
    const opening = passed + held;
    const isEndpoint = /^event: ?endpoint\r?$/m.test(opening);
    done = /^data:.*[\r\n]/m.test(opening) || opening.length > OPENING_BYTES;
    if (isEndpoint && !done) return true;
    const text = isEndpoint ? held.replace(/(?<=^data: ?)\S+/m, map) : held;
    [passed, held] = [opening, ""];
    return response.write(Buffer.from(text, "latin1"));
  }
  return {
    write,
    get destroyed() {
      return response.destroyed;
    },
    on: response.on.bind(response),
    off: response.off.bind(response),
  } as Sink;
}
