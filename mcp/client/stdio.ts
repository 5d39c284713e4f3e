import { spelled } from "../../base/json.ts";
import { clip, oneLine, printable, quote } from "../../base/text.ts";
import { type Program, spawn, stop } from "./child.ts";
import { signalGroup } from "./process-group.ts";
import { ConnectionError } from "./errors.ts";
import { failure, type Link, MAX_REPLY_BYTES, requestId, tooLarge, within } from "./link.ts";
import { isUnaddressed, seal } from "./sealed.ts";

const CHECK_COMMAND = "Check that this command starts an MCP server on stdio.";
const STDERR_TAIL = { characters: 4000, lines: 20 };

/** A program that only floods its output is no server, and reading on would starve the timeout. */
const MAX_JUNK_IN_A_ROW = 10_000;

/** How long output may trail the child's exit: its own children can hold the pipes open for ever. */
const DRAIN_MS = 300;

/** Sees the lines of one child process as they pass. */
export interface StdioListener {
  sent(line: string): void;
  received(line: string): void;
  /** No further answer can come. */
  failed(reason: string): void;
}

/** The SDK's stdio transport hides what a diagnosis needs: junk lines, the exit status, replies it cannot parse. */
export function openStdio(
  program: Program,
  warn: (message: string) => void,
  listener?: StdioListener,
): Link {
  const label = quote(program.name ?? program.command.join(" "));
  const child = spawn(program.command, program);
  const input = child.stdin.getWriter();
  const reading = new AbortController();
  const open = new Map<string, string | number>();
  let stderr = "";
  let junk: string | undefined;
  let junkInARow = 0;
  let unfinished = "";
  let fault: ConnectionError | undefined;

  function evidence(): string {
    const tail = stderr.trimEnd().split("\n").slice(-STDERR_TAIL.lines).join("\n  ");
    const stray = junk ?? unfinished.trim();
    return (stray && `\nIts stdout held text that is not a line of JSON-RPC: ${oneLine(stray, 200)}`) +
      (tail && `\nIts stderr ended with:\n  ${printable(tail)}`);
  }

  function failAll(error: ConnectionError): void {
    fault ??= error;
    listener?.failed(fault.message);
    for (const id of open.values()) link.onmessage?.(failure(id, fault));
    open.clear();
  }

  function receive(line: string): void {
    if (line !== "") listener?.received(line);
    const messages = seal(line, label);
    junkInARow = messages.length === 0 ? junkInARow + 1 : 0;
    if (junkInARow > MAX_JUNK_IN_A_ROW) {
      const what = `over ${MAX_JUNK_IN_A_ROW} lines in a row that are not JSON-RPC`;
      throw new ConnectionError("reply", `${label} wrote ${what}. ${CHECK_COMMAND}${evidence()}`);
    }
    if (messages.length === 0 && line !== "" && junk === undefined) {
      junk = clip(line, 200);
      warn(`${label} wrote to stdout what is not JSON-RPC: ${oneLine(line, 200)}\nLogs belong on stderr.`);
    }
    for (let message of messages) {
      if (isUnaddressed(message) && open.size === 1) message = { ...message, id: [...open.values()][0]! };
      if (!("method" in message)) open.delete(spelled(message.id));
      link.onmessage?.(message);
    }
  }

  function read(stream: ReadableStream<BufferSource>, write: (text: string) => void): Promise<void> {
    return stream.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write }), { signal: reading.signal })
      .catch((error) => error instanceof ConnectionError ? failAll(error) : undefined);
  }

  const drained = Promise.all([
    read(child.stderr, (text) => stderr = (stderr + text).slice(-STDERR_TAIL.characters)),
    read(child.stdout, (text) => {
      const [first, ...rest] = text.split("\n");
      const lines = [unfinished + first, ...rest];
      unfinished = lines.pop()!;
      if (unfinished.length > MAX_REPLY_BYTES) throw tooLarge(label);
      for (const line of lines) receive(line.trim());
    }).then(() => fault ? undefined : receive(unfinished.trim())).catch(failAll),
  ]);

  const gone = child.status.then(async ({ code, signal }) => {
    signalGroup(child, "SIGTERM");
    await within(DRAIN_MS, drained);
    signalGroup(child, "SIGKILL");
    reading.abort();
    const how = signal ? `was ended by ${signal}` : `exited with status ${code}`;
    failAll(new ConnectionError("exit", `${label} ${how} before it answered. ${CHECK_COMMAND}${evidence()}`));
  });

  const link: Link = {
    label,
    start: () => Promise.resolve(),
    close: () => Promise.resolve(),
    silenceHint: (advice) => `Check that it speaks MCP on stdio${advice.moreTime}.${evidence()}`,
    send(message) {
      if (fault) return Promise.reject(fault);
      const id = requestId(message);
      if (id !== undefined) open.set(String(id), id);
      const line = JSON.stringify(message);
      listener?.sent(line);
      // A write fails when the child has gone, and its exit says more than the broken pipe does.
      input.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
      return Promise.resolve();
    },
    async end() {
      input.close().catch(() => {});
      await stop(child);
      await gone;
      link.onclose?.();
    },
  };
  return link;
}
