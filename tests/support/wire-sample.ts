// What the sample of each model API is made of.
export const schema = { type: "object" as const, properties: { q: { type: "string" } } };
export const ARGS = '{"q":"Chiba"}';
export const sse = (events: object[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

/** The SDKs demand many members that no decoder reads. Those that are given must be right. */
export type Part<T> = T extends object ? { [Key in keyof T]?: Part<T[Key]> } : T;
