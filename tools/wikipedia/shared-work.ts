type Share<T> = (key: string, signal: AbortSignal, start: (signal: AbortSignal) => Promise<T>) => Promise<T>;

interface Work<T> {
  result: Promise<T>;
  controller: AbortController;
  callers: number;
}

/**
 * Lets concurrent callers with one key share one piece of work, which stops only when all have cancelled.
 * lru-cache's `fetch` counts no callers: it stops with the first, or with none, and a cancelled request is still sent.
 * The signal also aborts at the end, which frees an unread reply.
 * An error that `start` throws before it returns its promise is that caller's alone.
 */
export function sharedWork<T>(): Share<T> {
  const running = new Map<string, Work<T>>();
  return async (key, signal, start) => {
    signal.throwIfAborted();
    const controller = new AbortController();
    const work = running.get(key) ?? { result: start(controller.signal), controller, callers: 0 };
    running.set(key, work);
    const cancelled = Promise.withResolvers<never>();
    const cancel = (): void => cancelled.reject(signal.reason);
    signal.addEventListener("abort", cancel);
    work.callers++;
    try {
      return await Promise.race([work.result, cancelled.promise]);
    } finally {
      signal.removeEventListener("abort", cancel);
      if (--work.callers === 0) {
        running.delete(key);
        work.controller.abort();
      }
    }
  };
}
