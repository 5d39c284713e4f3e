type InTurn = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** Runs at most `limit` pieces of work at once, in order of arrival. The signal ends a wait for a turn. */
export function takeTurns(limit: number): InTurn {
  const waiting = new Set<() => void>();
  let running = 0;

  function turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      waiting.add(resolve);
      signal.addEventListener("abort", () => {
        waiting.delete(resolve);
        reject(signal.reason);
      }, { once: true });
    });
  }

  return async (signal, work) => {
    signal.throwIfAborted();
    if (running < limit) running++;
    else await turn(signal);
    try {
      return await work();
    } finally {
      // The place is handed on rather than freed, so that a newcomer cannot take it first.
      const [next] = waiting;
      if (next === undefined) running--;
      else {
        waiting.delete(next);
        next();
      }
    }
  };
}
