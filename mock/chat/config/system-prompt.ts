import { type ClientName, CLIENTS } from "../../../trace/diagnosis/clients.ts";
import { SERVER_NAME } from "./wiring.ts";

/** A system prompt that holds a model to the tools on offer, under the names that this client gives them. */
export function systemPrompt(client: ClientName, promptBased = false): string {
  const { product, toolName } = CLIENTS[client];
  const name = toolName(SERVER_NAME, "TOOL");
  // The client chooses and runs the tools in a request of its own, which this prompt is no part of.
  const choosing = promptBased
    ? ["Tools have already been run for you, and their results are in the context."]
    : [
      "When a tool on offer can answer the request, call it at once. Do not announce the call, or answer from memory.",
      `Use only names from the list of tools, letter for letter${
        name === "TOOL" ? "" : `. They have the form ${name}: keep the whole of it`
      }.`,
      "Make each call through the tool-calling interface, never as text in your reply.",
      "Give every required argument, with the type that its schema names, and no argument that the schema lacks.",
      "Take values from the user's words or from earlier results. If a required one is in neither, ask for it.",
      "When no tool fits, call none, and say so.",
    ];
  const rules = [
    ...choosing,
    "Answer from the results alone. If a tool failed or found nothing, say that, and make nothing up.",
  ];
  return [
    `You are an assistant in ${product}, with tools from an MCP server.`,
    ...rules.map((rule) => `- ${rule}`),
  ]
    .join("\n");
}
