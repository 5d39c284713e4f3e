// The agent under test, on the Vercel AI SDK. Only its two URLs come from the lab.
import { createMCPClient } from "@ai-sdk/mcp";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";

export async function ask({ modelUrl, mcpUrl }, prompt, steps = 5) {
  const tracker = await createMCPClient({ transport: { type: "http", url: mcpUrl } });
  try {
    const model = createOpenAI({ baseURL: modelUrl, apiKey: "none" })("lab-model");
    return (await generateText({ model, prompt, tools: await tracker.tools(), stopWhen: stepCountIs(steps) }))
      .text;
  } finally {
    await tracker.close();
  }
}
