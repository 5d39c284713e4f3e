import {
  callsInProgram,
  type CodeMode,
  codeModeOf,
  programIn,
} from "../../../clients/conventions/code-mode.ts";
import { outputTools } from "../../../clients/conventions/output-tools.ts";
import { typeScriptTools } from "../../../clients/conventions/signatures.ts";
import type { Round } from "../../../wires/round.ts";
import { pythonCall } from "../call-syntaxes.ts";
import type { Intent } from "../decide.ts";
import type { Call } from "../plan.ts";
import { isSmallTalk, terms } from "../words.ts";
import { calling, type Layer, rewriteCalls } from "./layer.ts";

const MAX_LISTED = 20;
const MAX_WORDS = 40;

/** Tools that are called from a program. Each program makes one call and prints its result. */
export function codeLayer(round: Round): Layer | undefined {
  const mode = codeModeOf(round);
  return mode && (mode.language === "python" ? pythonLayer(round, mode) : javaScriptLayer(round, mode));
}

function pythonLayer(round: Round, mode: CodeMode & { language: "python" }): Layer {
  const { tools, fences: [open, close] } = mode;
  const { messages } = rewriteCalls(
    round.messages,
    (call) => ({ ...call, ...callsInProgram(programIn(call, mode)!, mode)[0] }),
  );
  const [output] = outputTools({ tools, toolChoice: "auto" });
  return {
    round: { ...round, tools, toolChoice: output ? "required" : "auto", messages },
    names: [],
    oneCallAtATime: true,
    send(intent): Intent {
      const [call] = intent.calls;
      if (!call) return intent;
      const program = call.name === output?.name ? pythonCall(call) : `print(${pythonCall(call)})`;
      const thought = intent.text || `The next step is ${call.name}.`;
      return { text: `Thought: ${thought}\n${open}\n${program}\n${close}`, calls: [] };
    },
  };
}

function javaScriptLayer(round: Round, mode: CodeMode & { language: "javascript" }): Layer {
  const { runner, index } = mode;
  const { messages, searches } = rewriteCalls(round.messages, (call) => {
    const program = programIn(call, mode);
    const [made] = callsInProgram(program ?? "", mode);
    return !made && index && program?.includes(index) ? undefined : { ...call, ...made };
  });
  const listed = searches.filter(({ inThisTurn }) => inThisTurn);
  const nested = [...mode.tools, ...listed.flatMap(({ result }) => typeScriptTools(result))];
  const direct = round.tools.filter((tool) => tool !== runner);
  const tools = [...direct, ...new Map(nested.map((tool) => [tool.name, tool])).values()];
  const run = (input: string): Call => ({ name: runner.name, arguments: { input } });

  function inProgram(call: Call): Call {
    if (direct.some(({ name }) => name === call.name)) return call;
    const { freeform } = nested.find(({ name }) => name === call.name) ?? {};
    const given = JSON.stringify(freeform ? call.arguments.input : call.arguments);
    return run(`text(await tools.${call.name.replace(/[^\w$]/g, "_")}(${given}));`);
  }

  function send(intent: Intent, prompt: string): Intent {
    const unknown = intent.calls.map(({ name }) => name).filter((name) =>
      !tools.some((tool) => tool.name === name) && !listed.some((made) => made.arguments.includes(name))
    );
    const mustLook = unknown.length > 0 || (intent.lacksTool && listed.length === 0 && !isSmallTalk(prompt));
    if (index && mustLook && round.toolChoice !== "none" && listed.length < MAX_LISTED) {
      return calling(run(listing(index, [...new Set([...unknown, ...terms(prompt)])].slice(0, MAX_WORDS))));
    }
    return { ...intent, calls: intent.calls.map(inProgram) };
  }

  return { round: { ...round, tools, toolsUnseen: true, messages }, names: [runner.name], send };
}

/** A runner cuts long output, so only the MCP tools that have most of these words are printed. */
function listing(index: string, words: string[]): string {
  return `const words = ${JSON.stringify(words)};
const count = (text) => words.filter((word) => text.toLowerCase().includes(word.toLowerCase())).length;
const score = (tool) => 3 * count(tool.name) + count(tool.description);
const found = ${index}.filter((tool) => tool.name.startsWith("mcp")).sort((a, b) => score(b) - score(a));
for (const tool of found.slice(0, ${MAX_LISTED})) text("\\n### " + tool.name + "\\n" + tool.description);`;
}
