// A model that takes no time: it parses the history, and asks for the next file.
import { address } from "./tool.mjs";

Deno.serve(address, async (request) => {
  const { model, user, messages } = await request.json();
  const id = `${user}_${messages.length}`;
  const called = { name: "read_file", arguments: `{"path":"src/${id}.js"}` };
  const message = {
    role: "assistant",
    content: null,
    tool_calls: [{ id, type: "function", function: called }],
  };
  const choices = [{ index: 0, message, finish_reason: "tool_calls" }];
  return Response.json({ id: `chatcmpl-${id}`, object: "chat.completion", model, choices });
});
