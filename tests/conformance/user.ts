// Plays the user of the lab's client in a scenario. All of the protocol is the product's own code.
import { splitWords } from "../../base/split-words.ts";
import { fillForm } from "../../cli/call/form.ts";
import { connect } from "../../mcp/client/connect.ts";
import { withLogins } from "../../mcp/client/oauth/bearer.ts";
import { logIn } from "../../mcp/client/oauth/log-in.ts";
import { LoginFile } from "../../mcp/client/oauth/login-file.ts";
import { approvingAgent } from "../support/login.ts";
import { tempDir } from "../support/process.ts";

const timeoutMs = 20_000;
/** More than `scope-retry-limit` allows, so that it is the client's advice that ends the attempts. */
const PATIENCE = 5;
const METADATA_DOCUMENT = "https://conformance-test.local/client-metadata.json";

/** Accepts each form, and leaves each field as it is. */
const elicit = (form) => fillForm(form, (question) => Promise.resolve(question.includes("[y/N]") ? "y" : ""));

/** Uses the server, and runs `login` whenever an error says to. */
export async function play(scenario, url, context) {
  using dir = tempDir();
  const file = new LoginFile(`${dir.path}/logins.json`);
  const { client_id = scenario === "auth/basic-cimd" && METADATA_DOCUMENT, client_secret } = context;
  const client = client_id ? { client_id, client_secret } : undefined;
  const userAgent = scenario.startsWith("auth/client-credentials") ? undefined : approvingAgent();
  let advised;
  for (let attempt = 1;; attempt++) {
    try {
      if (advised) {
        await logIn(new URL(advised[0]), { file, timeoutMs, client, userAgent, scope: advised[2] });
      }
      return await useServer(url, withLogins(file, timeoutMs), context);
    } catch (error) {
      const words = /`toolcall-lab login (.*?)`/.exec(error.message)?.[1];
      if (!words || attempt > PATIENCE) throw error;
      advised = splitWords(words);
    }
  }
}

async function useServer(url, authorize, { toolCalls }) {
  const connection = await connect({ url }, { authorize, timeoutMs, elicit });
  try {
    const { items } = await connection.listTools();
    const calls = toolCalls ??
      items.map(({ name }) => ({ name, arguments: name === "add_numbers" ? { a: 2, b: 3 } : {} }));
    const failures = [];
    for (const call of calls) {
      await connection.callTool(call.name, call.arguments).catch((error) => failures.push(error));
    }
    // Some scenarios list a tool that they cannot run, only to see what the client does with its schema.
    const failure = failures.find(({ code }) => code !== -32601);
    if (failure) throw failure;
    if (connection.capabilities.resources) {
      for (const { uri } of (await connection.list("resources")).items) {
        await connection.request("resources/read", { uri });
      }
    }
    if (connection.capabilities.prompts) {
      for (const { name } of (await connection.list("prompts")).items) {
        await connection.request("prompts/get", { name });
      }
    }
  } finally {
    await connection.close();
  }
}
