import { SUFFIX_DELIMITERS } from "../../clients/clients.ts";
import type { Round } from "../../wires/round.ts";
import { matches } from "../server/match.ts";
import { MAX_TOOL_NAME } from "../tool-name.ts";
import type { Intent } from "./decide.ts";
import type { Replay } from "./replay/replay.ts";
import type { ScriptedReply } from "./script-schema.ts";
import { type ChatState, dataOf, isFailure, type Result } from "./turn.ts";

export interface Script {
  replies: readonly ScriptedReply[];
  /** The tools that the lab serves, which keeps `issue` from being taken for a renamed `get_issue`. */
  tools: { has(name: string): boolean };
  /** The texts with which its rules and faults make a tool fail. */
  errors?: readonly string[];
  /** With a recording, the word rules answer nothing. */
  replay?: Replay;
}

/** What clients add after a name: the server's name, and the method of an OpenAPI bridge. */
const SUFFIX = new RegExp(`(?:${SUFFIX_DELIMITERS.join("|")}).+$|_post$`);

/**
 * The first reply of the script that fits, or undefined. Each is given once a turn. The model keeps no state, so it
 * finds those that it has given by going through the turn again.
 */
export function scriptedReply(
  script: Script,
  round: Round,
  turn: ChatState,
  parallel: boolean,
): Intent | undefined {
  const unused = new Set(script.replies.filter(({ user }) => hears(user, turn.wholePrompt)));
  let candidates = following([], unused, script);
  let made: Result[] = [];
  for (const results of batchesOf(round, turn)) {
    made.push(...results);
    const given = candidates[0];
    // Without parallel calls, a reply's calls go out one at a time.
    if (!parallel && made.length < (given?.calls?.length ?? 0)) continue;
    if (given) unused.delete(given);
    [candidates, made] = [following(made, unused, script), []];
  }
  for (const { text = "", calls = [], afterTool } of candidates) {
    const intent = {
      text: made.length > 0 ? "" : text,
      calls: calls.slice(made.length, parallel ? undefined : made.length + 1)
        .map((call) => ({ name: offeredName(call.tool, round, script), arguments: call.arguments ?? {} })),
      fromResults: afterTool !== undefined && calls.length === 0,
      scripted: true,
    };
    if (isAllowed(intent, round)) return intent;
  }
}

/** Whether a reply to this prompt calls the offered tool, or waits for it. */
export function mentionsTool(script: Script, { wholePrompt }: ChatState, offered: string): boolean {
  return script.replies.filter(({ user }) => hears(user, wholePrompt))
    .flatMap(({ afterTool = [], calls = [] }) => [afterTool, calls.map(({ tool }) => tool)].flat())
    .some((tool) => standsFor(offered, tool, script));
}

function hears(pattern: ScriptedReply["user"] = "", text: string): boolean {
  if (typeof pattern !== "string") return matches(pattern, text);
  return text.toLowerCase().includes(pattern.toLowerCase());
}

/** The results of the calls that the model has made in this turn, reply by reply. */
function batchesOf({ messages }: Round, { results, sources }: ChatState): Result[][] {
  if (results.length === 0) return sources.length > 0 ? [sources] : [];
  const batches: Result[][] = [];
  const tools = new Set(results.map(({ tool }) => tool));
  for (let at = messages.length - 1, left = results.length; left > 0; at--) {
    const count = messages[at]!.calls.filter(({ name }) => tools.has(name)).length;
    if (count > 0) batches.push(results.slice(left - count, left));
    left -= count;
  }
  return batches.reverse();
}

function following(results: Result[], replies: Set<ScriptedReply>, script: Script): ScriptedReply[] {
  return [...replies].filter((reply) =>
    reply.afterTool === undefined
      ? results.length === 0
      : results.some((result) => standsFor(result.tool, reply.afterTool!, script) && isAwaited(result, reply))
  );
}

function isAwaited(got: Result, { error, result }: ScriptedReply): boolean {
  if (error !== undefined && isFailure(got) !== (error !== false)) return false;
  if (typeof error !== "boolean" && !hears(error, got.text)) return false;
  if (result === undefined || typeof result === "string") return hears(result, got.text);
  return [got.text, dataOf(got.text)].some((value) => matches(result, value));
}

/** A tool that was not offered is called as written, so that the client shows what is wrong. */
function offeredName(tool: string, { tools }: Round, script: Script): string {
  const names = tools.map(({ name }) => name).filter((name) => standsFor(name, tool, script));
  return names.includes(tool) ? tool : names.sort((a, b) => a.length - b.length)[0] ?? tool;
}

function standsFor(offered: string, tool: string, { tools }: Script): boolean {
  if (offered === tool) return true;
  // Clients replace the characters that providers refuse in a name.
  const wanted = tool.replace(/\W/g, "_");
  if (!tools.has(offered) && isCutFrom(offered, wanted)) return true;
  return [offered, offered.replace(SUFFIX, "")].some((name) => {
    const plain = name.replace(/\W/g, "_");
    if (plain !== wanted && !plain.endsWith(`_${wanted}`)) return false;
    const longer = [
      0,
      ...Array.from(plain.slice(0, -wanted.length - 1).matchAll(/_/g), ({ index }) => index + 1),
    ];
    return !longer.some((start) => name.slice(start) !== tool && tools.has(name.slice(start)));
  });
}

/**
 * A server's name may come first, and a hash or a number last. What is between, half of the limit or more, is
 * the start of the tool's name.
 */
function isCutFrom(offered: string, wanted: string): boolean {
  if (offered.length !== MAX_TOOL_NAME) return false;
  const stem = offered.replace(/\W/g, "_").replace(/_[\da-f]{1,8}$/, "");
  const start = stem.indexOf(wanted.slice(0, MAX_TOOL_NAME / 2));
  return start !== -1 && wanted.length > MAX_TOOL_NAME / 2 && wanted.startsWith(stem.slice(start));
}

function isAllowed({ calls }: Intent, { tools, toolsUnseen, toolChoice }: Round): boolean {
  if (calls.length === 0) return toolChoice === "auto" || toolChoice === "none";
  if (toolChoice === "none" || (tools.length === 0 && !toolsUnseen)) return false;
  return typeof toolChoice === "string" || calls.every(({ name }) => name === toolChoice.name);
}
