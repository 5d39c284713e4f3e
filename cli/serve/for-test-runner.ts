import { createApp } from "../../app/lab.ts";
import { checkSettings, LAB_SETTINGS } from "../../app/settings.ts";
import { reasonOf } from "../../base/errors.ts";
import { readLines } from "../../base/lines.ts";
import { listen } from "../../web/listen.ts";
import { untilStopped } from "../process.ts";

const MAX_OPTIONS_BYTES = 256 * 2 ** 20;

/**
 * The lab behind the Node.js client and the pytest plugin, which ship with it. The first line of stdin has the options of
 * `startLab`, and the answer is `{url}` or `{error}`. The lab ends with stdin, so not even a killed runner leaves it behind.
 */
export async function serveTestRunner(): Promise<void> {
  const lines = readLines(Deno.stdin.readable, MAX_OPTIONS_BYTES);
  const stopped = untilStopped();
  try {
    const options = JSON.parse((await lines.next()).value);
    const settings = checkSettings(LAB_SETTINGS, { port: 0, quiet: true, ...options });
    await using lab = await listen(await createApp(settings), settings);
    console.log(JSON.stringify({ url: lab.url }));
    await Promise.race([Array.fromAsync(lines), stopped]);
  } catch (error) {
    console.log(JSON.stringify({ error: reasonOf(error) }));
  }
}
