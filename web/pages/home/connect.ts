import { html } from "hono/html";
import type { ClientWith } from "../../../clients/client.ts";
import { clientsWith } from "../../../clients/clients.ts";
import type { Wiring } from "../../../clients/config.ts";
import type { Lab } from "../lab.ts";
import type { Html } from "../shell.ts";

/** The page may be on a shared screen, so it never holds the real token. */
const TOKEN_PLACEHOLDER = "YOUR_TOKEN";

/** The endpoints and each client's settings. `root` is the lab's URL as the browser reached it. */
export function connectSection({ model, token }: Lab, root: string): Html {
  const wiring = {
    mcp: new URL(`${root}/mcp`),
    model: new URL(`${root}/v1`),
    modelName: model.name,
    token: token && TOKEN_PLACEHOLDER,
  };
  const clients = clientsWith("config").map((client) => settings(client, wiring));
  return html`
    <section class="stack">
      <h2>Connect your client</h2>
      <div class="endpoints">
        ${endpoint("mcp-url", "MCP endpoint", "Streamable HTTP", wiring.mcp)}
        ${endpoint("model-url", "Mock model", `OpenAI-compatible, ${model.name}`, wiring.model)}
      </div>
      <div class="card folds">${clients}</div>
      <p class="hint">
        ${token && html`Put the lab's token in place of <code>${TOKEN_PLACEHOLDER}</code>.`}
        A client in Docker reaches this machine as <code>host.docker.internal</code>: <code>toolcall-lab config CLIENT --url URL</code> prints the settings for any address.
      </p>
    </section>
  `;
}

function endpoint(id: string, name: string, note: string, url: URL): Html {
  return html`
    <div class="card row spread">
      <div>
        <p><strong>${name}</strong> <span class="hint">${note}</span></p>
        <code id="${id}">${url.href}</code>
      </div>
      ${copyButton(id)}
    </div>
  `;
}

async function settings(
  { id, product, config }: ClientWith<"config">,
  wiring: Wiring,
): Promise<Awaited<Html>> {
  const { file, text } = await config.write(wiring);
  return html`
    <details name="client">
      <summary><strong>${product}</strong> <code class="muted">${file}</code></summary>
      <div class="stack settings">
        ${copyButton(`settings-${id}`)}
        <pre id="settings-${id}">${text}</pre>
      </div>
    </details>
  `;
}

function copyButton(id: string): Html {
  return html`
    <button type="button" class="small" data-copy="${id}" aria-describedby="${id}"
      hidden>Copy</button>
  `;
}
