// npx vitest run tracker.spec.mjs. README.md says what to install.
import { startLab } from "mcp-toolcall-lab";
import { afterAll, expect, test } from "vitest";
import { ask } from "./agent.mjs";

const labs = await startLab({ files: [new URL("tracker.yaml", import.meta.url)] });
afterAll(() => labs.close());

test("the model hears of a failing server", async ({ task }) => {
  const lab = labs.scope(task.id);
  await lab.addFaults({ fault: "toolError", tool: "get_issue", message: "The database is down." });
  await lab.addReplies(
    { user: "status", calls: [{ tool: "get_issue", arguments: { id: 3 } }] },
    { afterTool: "get_issue", error: "database is down", text: "Try again later." },
  );

  expect(await ask(lab, "What is the status of issue 3?")).toBe("Try again later.");

  await lab.assertWhy("execute");
});
