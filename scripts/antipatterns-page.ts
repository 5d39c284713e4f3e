// Writes docs/antipatterns.md from the catalog. A test holds the page to this output.
import { CLIENTS } from "../clients/clients.ts";
import { ANTIPATTERNS } from "../diagnosis/catalog/antipatterns.ts";
import { DESIGN_TRAPS } from "../diagnosis/catalog/design-traps.ts";
import { STAGES } from "../diagnosis/diagnosis.ts";
import { MODEL_SERVERS } from "../diagnosis/fixes/model-servers.ts";

export function antipatternsPage(): string {
  const stages = STAGES.flatMap((stage) => {
    const entries = Object.entries(ANTIPATTERNS).filter(([, entry]) => entry.stage === stage);
    const rows = entries.map(([id, { meaning, sign, fix }]) => [id, ...[meaning, sign, fix].map(asText)]);
    return [`## ${stage}`, table(["Id", "Meaning", "Sign on the wire", "Fix"], rows)];
  });
  return [
    "<!-- deno-fmt-ignore-file -->",
    "# Anti-patterns",
    "Every failure that [why](why.md) can name, by stage. One that a turn got past is reported as a warning.\n" +
    "`deno run -A scripts/antipatterns-page.ts` generates this page from the catalog.",
    ...stages,
    "## Settings of clients and model servers",
    "A fix ends with one of these where the capture shows that [client or model server](clients.md#fixes-for-your-client).\n" +
    "A related id gets the same setting: a handshake that timed out gets that of `TOOLS_TOO_LATE`.",
    ...[...CLIENTS, ...MODEL_SERVERS].flatMap(({ product, fixes }) =>
      fixes
        ? [
          `### In ${product}`,
          table(["Id", "Setting"], Object.entries(fixes).map(([id, fix]) => [id, asText(fix)])),
        ]
        : []
    ),
    "## Not detected",
    "Mistakes in building a test, and failures in setting one up. They leave no sign of their own on the wire.",
    table(["Id", "Meaning"], Object.entries(DESIGN_TRAPS)),
  ].join("\n\n") + "\n";
}

function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows.map(([id, ...cells]) => [`\`${id}\``, ...cells])];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function asText(text: string): string {
  return text.replace(/[|<*]|(?<![a-z])_|_(?![a-z])/gi, "\\$&");
}

if (import.meta.main) {
  await Deno.writeTextFile(new URL("../docs/antipatterns.md", import.meta.url), antipatternsPage());
}
