import type { Count } from "./exact.ts";

/** The chance that `k` of a case's tries, drawn without replacement, all passed: C(passed, k) / C(n, k). */
export function passK({ passed, n }: Count, k: number): number {
  let chance = 1;
  for (let i = 0; i < k; i++) chance *= Math.max(0, passed - i) / (n - i);
  return chance;
}
