/** Joins text into one piece of memory. `+` makes a rope, and one rope in a row slows all of its `JSON.stringify`. */
export function flat(...parts: (string | number)[]): string {
  return parts.join("");
}

/** A copy that does not keep alive the text that it was cut from, as a slice does. `structuredClone` makes none. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}
