// Writes docs/antipatterns.md from the catalog. A test holds the page to this output.
import { ANTIPATTERNS } from "../diagnosis/catalog/antipatterns.ts";
import { DESIGN_TRAPS } from "../diagnosis/catalog/design-traps.ts";
import { STAGES } from "../diagnosis/diagnosis.ts";

export function antipatternsPage(): string {
  const stages = STAGES.flatMap((stage) => {
    const entries = Object.entries(ANTIPATTERNS).filter(([, entry]) => entry.stage === stage);
    return [`## ${stage}`, list(entries.map(([id, { meaning }]) => [id, asText(meaning)]))];
  });
  return [
    "<!-- deno-fmt-ignore-file -->",
    "# Anti-patterns",
    "Look up here the id in a verdict, such as `CALL_AS_TEXT` in `✗ emit · CALL_AS_TEXT`. These are all the failures that\n" +
    "[`why`](why.md) can name, by [stage](why.md#stages). `why` itself prints the fix, since that depends on the capture and the client.\n" +
    "`scripts/antipatterns-page.ts` generates this page.",
    ...stages,
    "## Not detected",
    "These mistakes in building or setting up a test leave no sign on the wire, so `why` never names them.",
    list(Object.entries(DESIGN_TRAPS)),
  ].join("\n\n") + "\n";
}

function list(entries: [id: string, meaning: string][]): string {
  return entries.map(([id, meaning]) => `- \`${id}\`: ${meaning}.`).join("\n");
}

function asText(text: string): string {
  return text.replace(/[<*]|(?<![a-z])_|_(?![a-z])/gi, "\\$&");
}

if (import.meta.main) {
  await Deno.writeTextFile(new URL("../docs/antipatterns.md", import.meta.url), antipatternsPage());
}
