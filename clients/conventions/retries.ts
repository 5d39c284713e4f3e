/** Whether a provider's SDK marks a request as another try. It also tries again where only it saw the first one fail. */
export function isMarkedRetry(headers: Record<string, string> = {}): boolean {
  return Number(headers["x-stainless-retry-count"]) > 0;
}
