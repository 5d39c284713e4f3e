import type { Settings } from "./inputs.d.ts";
import type { LabScope } from "./scope.d.ts";

export type { Diagnosis } from "../diagnosis/diagnosis.ts";
export type { Fault, Rule } from "./inputs.d.ts";
export type { CallFilter, LabCall, LabScope } from "./scope.d.ts";

/** The settings of `serve`, with its flags in camel case. */
export interface LabOptions extends Settings {
  /** Mock files. They reload when they change. */
  files?: (string | URL)[];
  /** The content of a mock file. */
  mock?: object;
}

/** A lab that listens on a port. */
export interface Lab extends LabScope {
  /** A part of the lab with its own URLs, state and calls, so that parallel tests do not meet. */
  scope(name: string): LabScope;
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Starts a lab in a process of its own, by default on a free loopback port. It ends with this process at the latest. */
export function startLab(options?: LabOptions): Promise<Lab>;
