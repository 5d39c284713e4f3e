import { createHash } from "node:crypto";
import { Buffer } from "node:buffer";
import { asObject, type JsonObject, tryParse } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { State } from "../../store/store.ts";
import type { Call } from "../call.ts";
import type { Question, TaskOptions } from "../catalog.ts";
import { CODE, invalidParams, RpcError, type RpcReply } from "../jsonrpc.ts";
import { isFinal, type TaskStatus } from "./protocol.ts";

/** A task as any instance can read it. Only the instance that started it runs its handler. */
export interface StoredTask {
  taskId: string;
  owner: string;
  status: TaskStatus;
  statusMessage?: string;
  createdAt: number;
  updatedAt: number;
  ttlMs: number;
  pollMs: number;
  /** Those that the client has not answered yet. */
  questions: Record<string, Question>;
  /** The client's replies, by the same keys. */
  answers: Record<string, Pick<RpcReply, "result" | "error">>;
  result?: JsonObject;
  error?: RpcReply["error"];
}

const MAX_TTL_MS = 60 * 60_000;
const DEFAULT_TTL_MS = 10 * 60_000;
const DEFAULT_POLL_MS = 250;
const MAX_OF_SESSION = 1000;
/** A task is kept this much longer, so that a late poll can be told that it has expired. */
const EXPIRED_KEPT_MS = 60_000;
/** How soon a change that another instance made is noticed. */
const REREAD_MS = 500;

type Listed = [taskId: string, expiresAt: number];

export class TaskStore {
  readonly #changes = new EventTarget();

  constructor(private readonly state: State, private readonly now: () => number) {}

  async create(call: Call, { ttlMs, pollMs = DEFAULT_POLL_MS, message }: TaskOptions): Promise<StoredTask> {
    const createdAt = this.now();
    const task: StoredTask = {
      taskId: crypto.randomUUID(),
      owner: ownerOf(call),
      status: "working",
      statusMessage: message,
      createdAt,
      updatedAt: createdAt,
      ttlMs: Math.min(ttlMs ?? DEFAULT_TTL_MS, MAX_TTL_MS),
      pollMs,
      questions: {},
      answers: {},
    };
    if (call.peer.session) await this.#enlist(task);
    return await this.state.update(`task:${task.taskId}`, () => task, this.#keptFor(task));
  }

  /** Another caller's task gets the same error as one that never was. */
  async find(call: Call, taskId: string): Promise<StoredTask> {
    const task = await this.state.get<StoredTask>(`task:${taskId}`);
    if (task?.owner !== ownerOf(call)) {
      throw invalidParams(`Task not found: this caller has no task ${quote(taskId)}.`);
    }
    if (this.hasExpired(task)) throw invalidParams(`Task has expired: it was kept for ${task.ttlMs} ms.`);
    return task;
  }

  /** The ids of a session's tasks, oldest first. */
  async list(call: Call): Promise<string[]> {
    return this.#unexpired(await this.state.get<Listed[]>(`tasks:${ownerOf(call)}`)).map(([id]) => id);
  }

  /** A task that has ended stays as it is. */
  async change(known: StoredTask, change: (task: StoredTask) => Partial<StoredTask>): Promise<StoredTask> {
    const updatedAt = this.now();
    const changed = await this.state.update<StoredTask>(
      `task:${known.taskId}`,
      (task = known) => isFinal(task.status) ? task : { ...task, ...change(task), updatedAt },
      this.#keptFor(known),
    );
    this.#changes.dispatchEvent(new Event(known.taskId));
    return changed;
  }

  /** The task as it is now, and again whenever it may have changed. It throws once the task has expired. */
  async *watch(call: Call, taskId: string, signal: AbortSignal): AsyncGenerator<StoredTask> {
    let woken = Promise.withResolvers<void>();
    const wake = (): void => woken.resolve();
    const timer = setInterval(wake, REREAD_MS);
    this.#changes.addEventListener(taskId, wake);
    signal.addEventListener("abort", wake);
    try {
      while (true) {
        signal.throwIfAborted();
        woken = Promise.withResolvers();
        yield await this.find(call, taskId);
        await woken.promise;
      }
    } finally {
      clearInterval(timer);
      this.#changes.removeEventListener(taskId, wake);
      signal.removeEventListener("abort", wake);
    }
  }

  hasExpired({ createdAt, ttlMs }: StoredTask): boolean {
    return createdAt + ttlMs <= this.now();
  }

  async #enlist({ owner, taskId, createdAt, ttlMs }: StoredTask): Promise<void> {
    const listed = await this.state.update<Listed[]>(`tasks:${owner}`, (all) => {
      const kept = this.#unexpired(all);
      return kept.length < MAX_OF_SESSION ? [...kept, [taskId, createdAt + ttlMs]] : kept;
    }, MAX_TTL_MS);
    if (listed.at(-1)![0] === taskId) return;
    throw new RpcError(
      CODE.internal,
      `This session has ${MAX_OF_SESSION} tasks, which is the limit. Ask for a shorter ttl, or open a new session.`,
    );
  }

  #unexpired(listed: Listed[] = []): Listed[] {
    return listed.filter(([, expiresAt]) => expiresAt > this.now());
  }

  #keptFor({ createdAt, ttlMs }: StoredTask): number {
    return Math.max(1, createdAt + ttlMs + EXPIRED_KEPT_MS - this.now());
  }
}

/** The session, or without one the credentials. A JWT stands for its client and subject, which a refresh keeps. */
function ownerOf({ scope, peer, link }: Call): string {
  const { authorization = "" } = link.headers;
  const claims = asObject(tryParse(Buffer.from(authorization.split(".")[1] ?? "", "base64url").toString()));
  const holder = claims.sub ?? claims.client_id ? [claims.iss, claims.sub, claims.client_id] : authorization;
  return createHash("sha256").update(JSON.stringify([scope, peer.session?.key ?? holder])).digest(
    "base64url",
  );
}
