/** Measured on real catalogs with OpenAI's tokenizers: see docs/doctor.md. */
const ASCII_CHARACTERS_A_TOKEN = 4.5;

export const TOKEN_METHOD =
  `${ASCII_CHARACTERS_A_TOKEN} ASCII characters of compact JSON, or 1 other, to a token`;

/** Roughly how many tokens a model is charged for tool definitions. */
export function estimateTokens(definitions: unknown): number {
  const text = JSON.stringify(definitions);
  const others = text.replace(/\p{ASCII}+/gu, "").length;
  return Math.ceil((text.length - others) / ASCII_CHARACTERS_A_TOKEN + others);
}
