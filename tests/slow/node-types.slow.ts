import assert from "node:assert/strict";
import { nodeTypes } from "../../scripts/node-types.ts";

Deno.test("the types for Node.js are those of the schemas (deno task schema renews them)", async () => {
  const words = (text) => text.match(/\w+|\?/g);
  assert.deepEqual(
    words(Deno.readTextFileSync(new URL("../../node/inputs.d.ts", import.meta.url))),
    words(await nodeTypes()),
  );
});
