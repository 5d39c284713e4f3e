import { ROOT } from "./process.ts";

export const PROMPT = "Find municipalities named Yokohama";
export const WIKIPEDIA = { wikipediaFixture: `${ROOT}fixtures/wikipedia/yokohama_extract.json` };

/** It would leave an attribute, a text area or a `pre`, and then add an element and run. */
export const MARKUP = `"'></textarea></pre><img id=planted src=x onerror=alert(1)><script>alert(2)</script>`;

/** A mock with markup in each place that a page shows. */
export const MARKUP_MOCK = {
  tools: [{
    name: `echo${MARKUP}`,
    description: MARKUP,
    inputSchema: {
      type: "object",
      properties: {
        [MARKUP]: { type: "string", description: MARKUP, default: MARKUP },
        choice: { enum: [MARKUP] },
        list: { type: "array", items: { type: "string" } },
      },
    },
  }],
  rules: [{ tool: `echo${MARKUP}`, text: `result ${MARKUP}` }],
  prompts: [{ name: MARKUP, description: MARKUP, text: "Hello" }],
};

/** A MediaWiki reply that holds one article. */
export function articleReply(title, extract) {
  return { query: { pages: [{ pageid: 1, ns: 0, title, extract }] } };
}

/** Asks as a browser does: a GET, or a POST where there is a `form`. Redirects are not followed. */
export async function open(url, { form, headers } = {}) {
  const response = await fetch(url, {
    method: form ? "POST" : "GET",
    body: form && new URLSearchParams(form),
    headers: { accept: "text/html", ...headers },
    redirect: "manual",
  });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

/** One turn through the chat's JSON route. */
export async function ask(url, fields, headers) {
  const response = await fetch(`${url}/api/turn`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof fields === "string" ? fields : JSON.stringify(fields),
  });
  return { status: response.status, ...await response.json() };
}
