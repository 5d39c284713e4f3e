import process from "node:process";

export const port = Number(process.argv.at(-1));
export const address = { port, hostname: "127.0.0.1", onListen() {} };
export const name = "find_municipalities";

/** The answer that the lab gives to the benchmark's call. */
export function answer() {
  const rows = [{ code: "14109", name: "Yokohama", prefecture: "Kanagawa" }];
  return { content: [{ type: "text", text: JSON.stringify(rows) }], structuredContent: { result: rows } };
}
