import * as z from "zod";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { type Question, textResult, type Tool } from "../../mcp/catalog.ts";
import { defineContentTool } from "../define-tool.ts";
import { plainTool } from "./plain-tool.ts";
import { DEFAULTS_FORM, ENUMS_FORM, form, ROOTS, sampling } from "./questions.ts";

const TEXT = { type: "string" };
const NAME = form("What is your name?", { name: TEXT });
const CONFIRM = form("Please confirm", { ok: { type: "boolean" } });
const GREETING = sampling("Generate a greeting", 50);

/** The suite calls each of these in one era, but all of them work in both. */
export const ASKING_TOOLS: Tool[] = [
  defineContentTool({
    name: "test_sampling",
    description: "Has the client's model answer a prompt.",
    input: { prompt: z.string().describe("What to ask the model") },
    async run({ prompt }, context) {
      const { reply } = await context.ask({ reply: sampling(prompt) });
      return textResult(
        `LLM response: ${asString(asObject(reply.content).text) ?? JSON.stringify(reply.content)}`,
      );
    },
  }),
  defineContentTool({
    name: "test_elicitation",
    description: "Asks the user for a name and an email address.",
    input: { message: z.string().describe("What to show the user") },
    async run({ message }, context) {
      const { user } = await context.ask({ user: form(message, { username: TEXT, email: TEXT }) });
      return textResult(`User response: ${JSON.stringify(user)}`);
    },
  }),
  asking("test_elicitation_sep1034_defaults", "with a form whose fields have defaults", {
    form: DEFAULTS_FORM,
  }),
  asking("test_elicitation_sep1330_enums", "with a form that has every kind of enum", { form: ENUMS_FORM }),
  asking("test_missing_capability", "for sampling, whether or not the client has it", { greeting: GREETING }),
  asking("test_streaming_elicitation", "for a confirmation", { confirm: CONFIRM }),
  plainTool(
    "test_input_required_result_elicitation",
    "Asks the user's name, and greets them.",
    async (context) => {
      const { user_name: answer } = await context.ask({ user_name: NAME });
      return `Hello, ${asString(asObject(answer.content).name) ?? "stranger"}!`;
    },
  ),
  asking("test_input_required_result_sampling", "the client's model a question", {
    capital_question: sampling("What is the capital of France?"),
  }),
  asking("test_input_required_result_list_roots", "for the client's roots", { client_roots: ROOTS }),
  // The server refuses a bad requestState before any handler runs.
  plainTool(
    "test_input_required_result_request_state",
    "Asks for a confirmation, with signed state.",
    async (context) => `state-ok ${listed(await context.ask({ confirm: CONFIRM }))}`,
  ),
  asking("test_input_required_result_tampered_state", "for a confirmation, with signed state", {
    confirm: CONFIRM,
  }),
  asking("test_input_required_result_multiple_inputs", "for a name, a greeting and the roots at once", {
    user_name: NAME,
    greeting: GREETING,
    client_roots: ROOTS,
  }),
  plainTool(
    "test_input_required_result_multi_round",
    "Asks for a name, and then for a color.",
    async (context) => {
      const first = await context.ask({ step1: form("Step 1: What is your name?", { name: TEXT }) });
      const second = await context.ask({
        step2: form("Step 2: What is your favorite color?", { color: TEXT }),
      });
      return listed({ ...first, ...second });
    },
  ),
  plainTool(
    "test_input_required_result_capabilities",
    "Asks only what the client can answer.",
    async (context) => {
      const possible = Object.entries({ elicitation: NAME, sampling: GREETING, roots: ROOTS }).filter((
        [capability],
      ) => context.capabilities[capability]);
      return listed(await context.ask(Object.fromEntries(possible)));
    },
  ),
];

function asking(name: string, what: string, questions: Record<string, Question>): Tool {
  return plainTool(
    name,
    `Asks ${what}, and returns what came back.`,
    async (context) => listed(await context.ask(questions)),
  );
}

function listed(answers: JsonObject): string {
  return `Answers: ${JSON.stringify(answers)}`;
}
