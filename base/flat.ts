/** Joins text into one piece of memory. `+` makes a rope, and one rope in a row slows all of its `JSON.stringify`. */
export function flat(...parts: (string | number)[]): string {
  return parts.join("");
}
