// Runs one turn of the real @librechat/agents loop, and prints its answer. Usage: THIS_FILE JOB.json
// It is a process of its own so that the package's dependencies stay out of the lab's lock file.
import {
  ChatModelStreamHandler,
  createContentAggregator,
  GraphEvents,
  ModelEndHandler,
  Providers,
  Run,
  ToolEndHandler,
} from "@librechat/agents";
import { HumanMessage } from "@librechat/agents/langchain/messages";
import { connectServer, executeHandler } from "./host.ts";

const STEP_EVENTS = [
  GraphEvents.ON_RUN_STEP,
  GraphEvents.ON_RUN_STEP_DELTA,
  GraphEvents.ON_RUN_STEP_COMPLETED,
  GraphEvents.ON_MESSAGE_DELTA,
  GraphEvents.ON_REASONING_DELTA,
];

// The package logs to stdout, which carries the answer.
const print = console.log;
console.log = console.info = console.debug = console.error;

const { parts, error } = await runTurn(JSON.parse(Deno.readTextFileSync(Deno.args[0])));
print(parts.map((part) => part.text ?? "").join(""));
if (error) console.error(`Error: ${error}`);
Deno.exit(error ? 1 : 0);

/** `parts` is what LibreChat's page renders: text, reasoning, and each call with its output. */
async function runTurn({ settings, prompt, parameters }) {
  const chatId = crypto.randomUUID();
  const ids = { CONVERSATIONID: chatId, MESSAGEID: crypto.randomUUID() };
  const fill = (headers = {}) => fillPlaceholders(headers, ids);
  const [[name, server]] = Object.entries(settings.mcpServers);
  const [endpoint] = settings.endpoints.custom;
  const [{ preset }] = settings.modelSpecs.list;
  const { contentParts: parts, aggregateContent } = createContentAggregator();
  const aggregator = { handle: (event, data) => aggregateContent({ event, data }) };

  await using connection = await connectServer(name, { ...server, headers: fill(server.headers) });
  const agent = {
    agentId: "agent",
    provider: Providers.OPENAI,
    reasoningKey: "reasoning_content",
    instructions: preset.promptPrefix,
    toolDefinitions: connection.definitions,
    clientOptions: {
      model: preset.model,
      apiKey: endpoint.apiKey,
      streaming: true,
      streamUsage: false,
      configuration: { baseURL: endpoint.baseURL, defaultHeaders: fill(endpoint.headers) },
      ...parameters,
    },
  };
  const run = await Run.create({
    runId: ids.MESSAGEID,
    graphConfig: { type: "standard", agents: [agent] },
    customHandlers: {
      [GraphEvents.CHAT_MODEL_STREAM]: new ChatModelStreamHandler(),
      [GraphEvents.CHAT_MODEL_END]: new ModelEndHandler(),
      [GraphEvents.TOOL_END]: new ToolEndHandler(),
      [GraphEvents.ON_TOOL_EXECUTE]: executeHandler(connection.tools),
      ...Object.fromEntries(STEP_EVENTS.map((event) => [event, aggregator])),
    },
  });
  try {
    await run.processStream({ messages: [new HumanMessage(prompt)] }, {
      configurable: { thread_id: chatId },
      recursionLimit: 25,
      streamMode: "values",
      version: "v2",
    });
    return { parts: parts.filter(Boolean) };
  } catch (error) {
    return { parts: parts.filter(Boolean), error: error.message };
  }
}

function fillPlaceholders(headers, ids) {
  const fill = (value) => value.replace(/\{\{LIBRECHAT_BODY_(\w+)\}\}/g, (whole, key) => ids[key] ?? whole);
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, fill(value)]));
}
