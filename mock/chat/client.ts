import { setImmediate } from "node:timers/promises";
import { asObject, asString } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Connection, ConnectOptions, Target } from "../../mcp/client/connection.ts";
import type { Listing } from "../../mcp/client/pages.ts";
import { isForModel } from "../../mcp/visibility.ts";
import type { ToolSource } from "./join-servers.ts";
import { Loop, type TurnOptions } from "./loop.ts";
import { captureOptions, onTape } from "./mcp-capture.ts";
import type { ListedTool } from "./offer.ts";
import { Tape, type TapeOptions } from "./tape.ts";
import type { ChatTurn } from "./types.ts";

/** The reference client on one MCP connection. It lists once, and then runs any number of turns, also at once. */
export class ChatClient implements AsyncDisposable {
  readonly tools: readonly ListedTool[];
  /** How many listed tools are not for the model. */
  readonly hidden: number;
  /** Why the model may not be offered all that the server has. */
  readonly #gaps: string[];

  /** Where the handshake or the listing fails, this throws, and `sink` has had the rows. */
  static async connect(target: Target, options: ConnectOptions & TapeOptions = {}): Promise<ChatClient> {
    const setup = new Tape(options);
    let connection: Connection | undefined;
    try {
      // Named outright, since Deno lets the context of a dynamic import leak into unrelated work.
      connection = await onTape(
        setup,
        () => connect(target, { ...options, ...captureOptions(setup, options.fetch) }),
      );
      return await ChatClient.over(connection, setup);
    } catch (error) {
      await connection?.close();
      await setup.settle();
      throw error;
    }
  }

  /** For a connection that was opened with `captureOptions(setup)`. */
  static async over(connection: ToolSource, setup: Tape): Promise<ChatClient> {
    const listing = await onTape(setup, () => connection.listTools());
    await setup.settle();
    return new ChatClient(connection, setup, listing);
  }

  private constructor(readonly connection: ToolSource, readonly setup: Tape, { items, incomplete }: Listing) {
    const visible = items.filter(isForModel);
    this.hidden = items.length - visible.length;
    this.tools = visible.map(asObject).filter((tool): tool is ListedTool => Boolean(asString(tool.name)));
    const unusable = visible.length - new Set(this.tools.map((tool) => tool.name)).size;
    this.#gaps = incomplete ? [incomplete] : [];
    if (unusable > 0) {
      this.#gaps.push(`Left out ${plural(unusable, "listed tool")} with no name or a repeated one.`);
    }
  }

  /** A failure of the model or of a call is a finding of the turn. Bad options and an abort throw. */
  async turn(options: TurnOptions): Promise<ChatTurn> {
    // An in-process lab never waits, so a run of turns would starve timers, signals and the garbage collector.
    await setImmediate();
    const tape = new Tape({ ...this.setup.options, chatId: options.chatId ?? this.setup.options.chatId });
    const loop = new Loop(this.connection, tape, { ...options, tools: options.tools ?? this.tools });
    for (const message of this.#gaps) loop.note({ kind: "incomplete_list", message });
    const turn = await loop.run().finally(() => tape.settle());
    return { ...turn, rows: [...this.setup.rows, ...tape.rows] };
  }

  async close(): Promise<void> {
    await this.connection.close();
    await this.setup.settle();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
