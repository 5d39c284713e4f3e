import { html, raw } from "hono/html";
import { NAME, VERSION } from "../../base/version.ts";
import { PLOT_CSS } from "./style.ts";

/** What hono's `html` tag returns. It escapes every value that is not itself Html. */
export type Html = ReturnType<typeof html>;

export interface StandalonePage {
  title: string;
  body: Html;
  /** The lab's own CSS, never a user's: first the text of `BASE_STYLE`, which is in a layer above. Plots' is added. */
  styles: readonly string[];
}

/** One file that opens from disk. Its policy lets it run no script and load nothing. */
export async function standalonePage({ title, body, styles }: StandalonePage): Promise<string> {
  const style = raw(`<style>${[...styles, PLOT_CSS].join("\n")}</style>`);
  const page = await html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · ${NAME}</title>
        ${style}
      </head>
      <body>
        <main>${body}</main>
        <footer>${NAME} ${VERSION}</footer>
      </body>
    </html>
  `;
  return `${String(page).trim()}\n`;
}
