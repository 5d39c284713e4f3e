import assert from "node:assert/strict";
import { connect } from "../../mcp/client/connect.ts";
import { startLab } from "../../mod.ts";
import { fillForm } from "./form.ts";

const typing = (...lines) => (form) => fillForm(form, () => Promise.resolve(lines.shift()));
const FORM = {
  message: "Who?",
  requestedSchema: { properties: { age: { type: "integer" } }, required: ["age"] },
};

Deno.test("a form is declined unless the user accepts, and cancelled at the end of the input", async () => {
  assert.deepEqual(await typing("")(FORM), { action: "decline" });
  assert.deepEqual(await typing("y")(FORM), { action: "cancel" });
  assert.deepEqual(await typing("y", "", "7")(FORM), { action: "accept", content: { age: 7 } });
});

for (
  const [revision, tool, lines, expected] of [
    ["2025-11-25", "test_elicitation_sep1034_defaults", ["Ada", "", "", "", ""], /(?=.*Ada)(?=.*95\.5)/],
    ["2026-07-28", "test_input_required_result_elicitation", ["Ada"], /Ada/],
  ]
) {
  Deno.test(`in ${revision}, the server gets what the user typed into its form`, async () => {
    await using lab = await startLab({ tools: ["conformance"] });
    const connection = await connect({ url: lab.mcpUrl }, { revision, elicit: typing("y", ...lines) });
    const { content } = await connection.callTool(tool).finally(connection.close);
    assert.match(content[0].text, expected);
  });
}
