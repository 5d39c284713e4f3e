/** Why the lab or the tap will not serve an HTTP request. */
export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
}
