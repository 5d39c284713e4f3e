import { percentDecoded } from "./text.ts";

/** The keys of a JSON Pointer, such as `/paths/~1pets`. */
export function pointerKeys(pointer: string): string[] {
  return pointer.split("/").slice(1).map(unescaped);
}

/** The keys of a pointer that is the fragment of a `$ref`, where it is also percent-encoded. */
export function fragmentKeys(fragment: string): string[] {
  return fragment.split("/").slice(1).map((token) => unescaped(percentDecoded(token)));
}

function unescaped(token: string): string {
  return token.replaceAll("~1", "/").replaceAll("~0", "~");
}
