// Where a run spoke of a failure that the healthy run did not speak of.
import { stripVTControlCharacters } from "node:util";
import { unwrapResult } from "../../clients/conventions/results.ts";
import { coverage } from "../../diagnosis/signs/coverage.ts";
import { isFailure } from "../../diagnosis/signs/failures.ts";
import { PLACEHOLDER } from "../../mock/model/answer.ts";
import type { Message, Round } from "../../wires/round.ts";
import { callsOf, type DrillRun, roundsOf } from "./run.ts";

/** Not where it names a field that holds nothing, as in `"error": null`. */
const FAILURE_WORD = new RegExp(
  String
    .raw`(?<![a-z])(?:[a-z]*(?:error|exception)s?|fail(?:s|ed|ure)?|fatal|traceback|timed out|time-?out|` +
    String.raw`unavailable|unauthori[sz]ed|refused|malformed|unsupported|unknown tool|went wrong|could not|` +
    String
      .raw`couldn't|unable to|issues? detected|try again)(?![a-z])(?!\\?["']?\s*[:=]\s*(?:null|none|false|0|""|\[\]))`,
  "gi",
);

/** How runtimes print an exception. The frames of its stack name errors too. */
const EXCEPTION_LINE =
  /^error: Uncaught|^[\s|]*[\w.]*(?:Error|ERROR|Exception|exceptions\.\w+)(?: \[\w+\])?: .*\w{3}/;

/** The message in which the program told the model of a failure, in one of these rounds. */
export function toldToModel(rounds: Round[], run: DrillRun, healthy: DrillRun): string | undefined {
  // A spoiled result may read like an error, and passing it on tells nothing.
  const spoiled = callsOf(run).filter(({ sent }) => sent?.row.fault === "invalidResult");
  const isSpoiled = (text: string): boolean =>
    spoiled.some(({ result }) => coverage([text], JSON.stringify(result ?? "")) === "whole");
  const usual = roundsOf(healthy).flatMap(({ messages }) => messages);
  for (const role of ["tool", "user", "system"]) {
    const isOwn = (message: Message): boolean => message.role === role;
    const before = new Set(usual.filter(isOwn).map(({ text }) => text));
    const usualWords = new Set([...before].flatMap(failureWords));
    for (const message of rounds.flatMap(({ messages }) => messages.filter(isOwn))) {
      if (before.has(message.text)) continue;
      const { text, isError } = unwrapResult(message.text);
      if (message.isError || isError) return text;
      if (PLACEHOLDER.test(text.trim()) || isSpoiled(text)) continue;
      if (role === "tool" && isFailure(message)) return text;
      const line = text.split("\n").find((line) => failureWords(line).some((word) => !usualWords.has(word)));
      if (line) return role === "tool" ? text : line;
    }
  }
}

/** The last line of an output that names a failure in the program's own words. */
export function printedFailure(
  output: "stdout" | "stderr",
  run: DrillRun,
  healthy: DrillRun,
): string | undefined {
  const [lines, usual] = [ownLines(run[output], run), ownLines(healthy[output], healthy)];
  if (lines.flatMap(failureWords).length <= usual.flatMap(failureWords).length) return undefined;
  const shapes = new Set(usual.map(shapeOf));
  const news = lines.filter((line) => failureWords(line).length > 0 && !shapes.has(shapeOf(line)));
  return news.findLast((line) => EXCEPTION_LINE.test(line)) ?? news.at(-1);
}

export function linesOf(output: string): string[] {
  return stripVTControlCharacters(output).split("\n").map((line) => line.trim()).filter(Boolean);
}

function ownLines(output: string, run: DrillRun): string[] {
  const said = roundsOf(run).flatMap(({ reply }) => linesOf(reply?.text ?? ""))
    .filter((line) => failureWords(line).length > 0);
  return linesOf(output).map((line) => said.reduce((rest, own) => rest.replaceAll(own, ""), line));
}

function failureWords(text: string): string[] {
  return text.toLowerCase().match(FAILURE_WORD) ?? [];
}

function shapeOf(line: string): string {
  return line.replace(/\b[\da-f]*\d[\da-f]*/g, "0");
}
