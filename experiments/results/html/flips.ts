import { html } from "hono/html";
import { clip, plural } from "../../../base/text.ts";
import type { Html } from "../../plots/page.ts";
import { type FlipList, flipLists, type FlipRow, flipRows, isGain, UNCHANGED } from "../flip-rows.ts";
import type { Flip, Summary } from "../summary.ts";
import { section } from "./table.ts";

/** Each way. The rest are folded. */
const MAX_OPEN = 10;
const MAX_OPEN_LISTS = 4;

export function flipsSection(summary: Summary): Html | string {
  const lists = flipLists(summary);
  if (lists.length === 0) return "";
  return section(
    "Cases that flipped",
    "What the model chose on each side, and how the expected and the chosen tool were described. One case can flip by chance.",
    ...lists.map(listHtml),
  );
}

function listHtml({ title, sides, flips }: FlipList, index: number): Html {
  const open = [false, true].flatMap((gain) =>
    flips.filter((flip) => isGain(flip) === gain).slice(0, MAX_OPEN)
  );
  const rest = flips.filter((flip) => !open.includes(flip));
  const cards = (some: Flip[]): Html[] => some.map((flip) => cardOf(flip, sides));
  const folded = rest.length > 0 &&
    html`<details><summary>${plural(rest.length, "more case")}</summary>${cards(rest)}</details>`;
  return html`
    <details class="flips" ${index < MAX_OPEN_LISTS && "open"}><summary>${title}</summary>${cards(
      open,
    )}${folded}</details>
  `;
}

function cardOf(flip: Flip, sides: FlipList["sides"]): Html {
  const { case: id, prompt = id } = flip;
  const [tone, word] = isGain(flip) ? ["ok", "gained"] : ["bad", "lost"];
  return html`
    <div class="card flip">
      <p><span class="badge ${tone}">${word}</span> ${clip(prompt, 1000)} ${prompt.trim() !== id &&
        html`<code class="muted">${clip(id, 200)}</code>`}</p>
      <table>
        <thead>
          <tr><td></td>${sides.map((side) => html`<th scope="col">${side}</th>`)}</tr>
        </thead>
        <tbody>${flipRows(flip).map(rowOf)}</tbody>
      </table>
    </div>
  `;
}

function rowOf({ kind, head, from, to }: FlipRow): Html {
  const cells = to === undefined
    ? [from, html`<span class="muted">${UNCHANGED}</span>`]
    : kind === "choice"
    ? [from, to]
    : [marked(from, to), marked(to, from)];
  return html`<tr class="${kind}"><th scope="row">${head}</th>${
    cells.map((cell) => html`<td>${cell}</td>`)
  }</tr>`;
}

/** Marks the words between those that both texts start and end with. */
function marked(text: string, other: string): Html {
  const [own, others] = [text.split(/(\s+)/), other.split(/(\s+)/)];
  const most = Math.min(own.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === others[start]) start++;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;
  const part = (from: number, to?: number): string => own.slice(from, to).join("");
  const middle = part(start, own.length - end);
  return html`${part(0, start)}${middle && html`<mark>${middle}</mark>`}${part(own.length - end)}`;
}
