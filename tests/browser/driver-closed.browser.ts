import assert from "node:assert/strict";
import { drive } from "../../mock/chat/browser/drive.ts";
import { launchBrowser } from "../../mock/chat/browser/launch.ts";
import { openWebUi } from "../../clients/open-webui.ts";
import { servePage } from "./driver-pages.ts";

Deno.test({
  name: "a browser that is closed in the middle of a step is not held against the client",
  sanitizeOps: false,
  sanitizeResources: false,
  async fn() {
    await using site = servePage("openwebui", { without: "send" });
    await using browser = await launchBrowser({ searchPath: Deno.env.get("PATH") });
    const page = await browser.newPage();
    const task = {
      rules: openWebUi.page,
      url: new URL(site.url),
      prompt: "Hello",
      timeoutMs: 60_000,
    };
    const refused = assert.rejects(drive(page, task), /browser was closed/);
    await page.getByText("Hello").waitFor();
    await browser.close();
    await refused;
  },
});
