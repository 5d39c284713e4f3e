import { hideSecrets } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { didYouMean, formatBytes, printable, quote } from "../../base/text.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import { contentProblem } from "../../mcp/client/content-problem.ts";
import { ServerError } from "../../mcp/client/errors.ts";
import { withExactNumbers } from "../../mcp/client/sealed.ts";
import { type ExitCode, printJson, type Register } from "../command.ts";
import { addConfigTarget, readConfigTarget } from "../config-target.ts";
import { printLine } from "../process.ts";
import { addTarget, type ConnectionFlags, readTarget, warn, withConnection } from "../target.ts";
import { withOwnerOf } from "./owner.ts";
import { type Pairs, parsePairs, typeArguments } from "./tool-arguments.ts";

const WORDS = "TOOL [key=value…]";
const HELP = `
Values take the type that the tool's input schema gives them. key:=JSON sends that JSON as it is.`;

export const register: Register = (command, finish) => {
  addConfigTarget(addTarget(command, WORDS), WORDS)
    .option("--json", "print the result as the server sent it")
    .addHelpText("after", HELP)
    .action(async (_words: string[], flags: ConnectionFlags & { json?: boolean }) => {
      const given = await readConfigTarget(command) ?? readTarget(command);
      const [name, ...words] = given.rest;
      if (!name || name.includes("=")) {
        throw new UserError("Give the tool's name before its arguments. The command `list` shows the names.");
      }
      const pairs = parsePairs(words);
      if (Deno.stdin.isTerminal() && Deno.stderr.isTerminal() && !flags.json) {
        flags.elicit = async (form) => await (await import("./form.ts")).fillFormAtTerminal(form);
      }
      const work = (connection: Connection, secrets: string[] = []): Promise<ExitCode> =>
        call(connection, name, pairs, { json: flags.json, secrets });
      finish(
        await ("target" in given
          ? withConnection(given.target, flags, work)
          : withOwnerOf(name, given, flags, work)),
      );
    });
};

async function call(
  connection: Connection,
  name: string,
  pairs: Pairs,
  { json, secrets }: { json?: boolean; secrets: string[] },
): Promise<ExitCode> {
  const shown = (text: string): string => printable(hideSecrets(text, secrets));
  const args = typeArguments(pairs, await findSchema(connection, name, (message) => warn(shown(message))));
  let result: JsonObject;
  try {
    result = await connection.callTool(name, args, { source: "direct" });
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    if (json) printJson({ error: error.error }, secrets);
    else console.error(shown(error.message));
    return 1;
  }
  if (json) printJson(withExactNumbers(result), secrets);
  else printLine(shown(render(result)));
  if (result.resultType === "input_required") {
    console.error(printable(`${name} asks for input, which this command cannot give.`));
    return 1;
  }
  const problem = contentProblem(result);
  if (problem) console.error(shown(`The result of ${name} ${problem}`));
  if (result.isError && !json) console.error(printable(`${name} reported an error.`));
  return result.isError || problem ? 1 : 0;
}

/** The call goes out even without a schema: some servers answer for tools that they do not list. */
async function findSchema(connection: Connection, name: string, tell: typeof warn): Promise<unknown> {
  const { items, incomplete } = await connection.listTools().catch((error) => {
    if (error instanceof ServerError) return { items: [], incomplete: error.message };
    throw error;
  });
  const tools = items.map(asObject);
  const tool = tools.find((tool) => tool.name === name);
  if (tool) return tool.inputSchema;
  if (incomplete) tell(incomplete);
  const names = tools.flatMap((tool) => asString(tool.name) || []);
  tell(`The server lists no tool ${quote(name)}, so values are sent as text.${didYouMean(name, names)}`);
}

function render(result: JsonObject): string {
  const blocks = asArray(result.content);
  if (blocks.length > 0) return blocks.map(renderBlock).join("\n");
  const exact = asObject(withExactNumbers(result));
  return JSON.stringify(exact.structuredContent ?? exact, null, 2);
}

function renderBlock(block: unknown): string {
  const { type, text, data, mimeType, uri, resource } = asObject(block);
  if (typeof text === "string") return text;
  const note = (...parts: unknown[]): string =>
    `[${parts.filter((part) => typeof part === "string").join(", ")}]`;
  if (typeof data === "string") return note(type, mimeType, sizeOf(data));
  if (type === "resource_link") return note("link", uri);
  if (type !== "resource") return JSON.stringify(block);
  const inner = asObject(resource);
  const heading = note(type, inner.uri, inner.mimeType, typeof inner.blob === "string" && sizeOf(inner.blob));
  return typeof inner.text === "string" ? `${heading}\n${inner.text}` : heading;
}

function sizeOf(base64: string): string {
  return formatBytes(Math.floor(base64.replaceAll("=", "").length * 3 / 4));
}
