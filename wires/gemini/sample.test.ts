// The contract suite runs on it.
import { schema, sse } from "../../tests/support/wire-sample.ts";

const functionCall = { name: "find", args: { q: "Chiba" } };
const usageMetadata = { promptTokenCount: 30, candidatesTokenCount: 5 };
const chunk = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
  usageMetadata,
});
export const sample = {
  path: "/v1beta/models/m:generateContent",
  request: {
    model: "models/m",
    systemInstruction: { parts: [{ text: "Be brief." }] },
    tools: [
      {
        functionDeclarations: [{
          name: "find",
          description: "Finds.",
          parameters: { type: "OBJECT", properties: { q: { type: "STRING" } } },
        }],
      },
      { googleSearch: {} },
    ],
    toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["find"] } },
    generationConfig: { responseMimeType: "application/json", responseJsonSchema: schema },
    contents: [
      { role: "user", parts: [{ text: "Hi" }, { fileData: { fileUri: "u" } }] },
      { role: "model", parts: [{ functionCall }] },
      { role: "user", parts: [{ functionResponse: { name: "find", response: { output: [] } } }] },
    ],
  },
  plain: chunk([{ text: "On it." }, { functionCall }], "STOP"),
  stream: sse([chunk([{ text: "On " }]), chunk([{ text: "it." }]), chunk([{ functionCall }], "STOP")]),
  differs: { answerSchema: schema },
};
