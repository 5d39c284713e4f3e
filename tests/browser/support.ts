import assert from "node:assert/strict";
import axe from "axe-core";
import { launchBrowser } from "../../mock/chat/browser/launch.ts";

const SCREENSHOTS = "test-results/pages";

const LOOKS = {
  light: { colorScheme: "light", viewport: { width: 1200, height: 800 } },
  dark: { colorScheme: "dark", viewport: { width: 1200, height: 800 } },
  phone: { colorScheme: "light", viewport: { width: 375, height: 740 } },
};

/**
 * Starts one Chromium for the file, and returns `test(name, (page) => …, pageOptions)`. A test also fails on a
 * script error, a dialog, a breach of the Content-Security-Policy or a request that would leave loopback.
 */
export function browserTests() {
  let browser;
  Deno.test.beforeAll(async () => browser = await launchBrowser({ searchPath: Deno.env.get("PATH") }));
  Deno.test.afterAll(() => browser.close());
  return (name, run, options = {}) => {
    async function fn() {
      await using context = await browser.newContext({ ...LOOKS.light, ...options });
      const page = await context.newPage();
      const problems = await watch(page);
      await run(page);
      assert.deepEqual(problems, []);
    }
    Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
  };
}

/** No serious axe-core finding and no sideways scrolling, in light, in dark and on a phone. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  await inEachLook(page, async (look) => {
    const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes }) => `${look}: ${id} at ${nodes[0].html}`), []);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - globalThis.innerWidth);
    assert.ok(overflow <= 0, `${look}: the page is ${overflow}px too wide`);
  });
}

/** Writes test-results/pages/NAME-light.png, -dark.png and -phone.png. */
export async function screenshot(page, name) {
  await inEachLook(
    page,
    (look) =>
      page.screenshot({ path: `${SCREENSHOTS}/${name}-${look}.png`, fullPage: true, caret: "initial" }),
  );
}

/** Presses Tab until the element has the focus. */
export async function tabTo(locator) {
  for (let presses = 0; presses < 100; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await locator.page().keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${locator}`);
}

async function inEachLook(page, run) {
  for (const look of ["dark", "phone", "light"]) {
    await page.emulateMedia({ colorScheme: LOOKS[look].colorScheme });
    await page.setViewportSize(LOOKS[look].viewport);
    await run(look);
  }
}

async function watch(page) {
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text())) problems.push(message.text());
  });
  await page.context().route((url) => !["127.0.0.1", "localhost", ""].includes(url.hostname), (route) => {
    problems.push(`outside request: ${route.request().url()}`);
    return route.abort();
  });
  return problems;
}
