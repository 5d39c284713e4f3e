import { isDeepStrictEqual } from "node:util";
import { html } from "hono/html";
import { clip } from "../../../../base/text.ts";
import type { Diagnosed } from "../../../../diagnosis/diagnoser.ts";
import type { Html } from "../../shell.ts";
import { count } from "./times.ts";

interface Pair {
  listed?: string;
  offered?: string;
  notes: [tone: string, text: string][];
}

const MAX_SHOWN = 300;

/** What the server listed, beside what the model was offered. */
export function toolTable(diagnosed: Diagnosed): Html {
  const { listed, offered } = diagnosed.diagnosis;
  const pairs = pairsOf(diagnosed).sort((a, b) => weightOf(b) - weightOf(a));
  const heading = (text: string, number: number | null): Html =>
    html`<th scope="col">${text} <span class="badge">${number ?? "not observed"}</span></th>`;
  const cell = (name?: string): Html =>
    name === undefined
      ? html`<td class="muted">none</td>`
      : html`<td><code>${clip(name, 200).split(/(?<=_)/).map((part) => html`${part}<wbr>`)}</code></td>`;
  const rows = pairs.slice(0, MAX_SHOWN).map(({ listed, offered, notes }) =>
    html`
      <tr>
        ${cell(listed)}${cell(offered)}
        <td>${notes.map(([tone, text]) =>
          html`
            <span class="badge ${tone}">${text}</span>
          `
        )}</td>
      </tr>
    `
  );
  const rest = pairs.length > MAX_SHOWN ? `${count(pairs.length - MAX_SHOWN)} more are in the download.` : "";
  const foot = pairs.length === 0 ? "This turn shows no tool." : rest;
  return html`
    <div class="tools" tabindex="0" role="group" aria-labelledby="tools">
      <table>
        <thead>
          <tr>
            ${heading("Listed by the server", listed)}${heading("Offered to the model", offered)}
            <th scope="col">Notes</th>
          </tr>
        </thead>
        <tbody>${rows}${foot && html`
          <tr>
            <td colspan="3" class="muted">${foot}</td>
          </tr>
        `}</tbody>
      </table>
    </div>
  `;
}

function pairsOf({ turn: { steps, servers, strays }, diagnosis }: Diagnosed): Pair[] {
  const offers = new Map(steps.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool]));
  const asked = new Set(steps.flatMap(({ calls }) => calls.map(({ name }) => name)));
  const sent = new Set(strays.map(({ row }) => row.tool));
  const pair = (listed?: string, offered?: string, ...notes: Pair["notes"]): Pair => {
    const isChosen = offered === undefined ? sent.has(listed ?? "") : asked.has(offered);
    return { listed, offered, notes: isChosen ? [["chosen", "chosen"], ...notes] : notes };
  };
  const fromServers = servers.flatMap(({ listing, paired }) => {
    const names = new Map([...paired].map(([offered, { name }]) => [name, offered]));
    return (listing?.tools ?? []).map(({ name, inputSchema }) => {
      const offer = offers.get(names.get(name) ?? "");
      if (!offer) return steps.length > 0 ? pair(name, undefined, ["warn", "not offered"]) : pair(name);
      const isSame = steps[0]!.prompted || isDeepStrictEqual(offer.parameters, inputSchema);
      return isSame ? pair(name, offer.name) : pair(name, offer.name, ["", "schema rewritten"]);
    });
  });
  const unlisted = [...offers.keys()].filter((name) => servers.every(({ paired }) => !paired.has(name)))
    .map((name) =>
      diagnosis.listed === null ? pair(undefined, name) : pair(undefined, name, ["", "in no listing"])
    );
  const invented = [...asked].filter((name) => !offers.has(name))
    .map((name): Pair => ({ notes: [["bad", `called, and never offered: ${clip(name, 200)}`]] }));
  return [...invented, ...fromServers, ...unlisted];
}

/** What explains a verdict comes first. */
function weightOf({ notes }: Pair): number {
  return ["warn", "chosen", "bad"].findLastIndex((tone) => notes.some(([own]) => own === tone));
}
