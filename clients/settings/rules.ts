import type { JsonObject } from "../../base/json.ts";

/** What a config file is read against. */
export interface Surroundings {
  cwd: string;
  env: Record<string, string>;
}

/** A way to write a reference. references.ts has the pattern of each. */
export type ReferenceForm = "${NAME}" | "$NAME" | "${env:NAME}" | "{env:NAME}" | "{{NAME}}";

/** How a client's config file names MCP servers. */
export interface SettingsRules {
  /** The usual paths of the file, with forward slashes. */
  path: RegExp;
  /** The usual paths of a project's own file. What precedes the match is the project's folder. */
  inProject?: RegExp;
  /** Whether a file under some other name is this client's. */
  shape?(settings: JsonObject): boolean;
  /** Where the servers are, by name. A later table wins. Without it: `mcpServers`. */
  tables?(settings: JsonObject, around: Surroundings): string[][];
  references: ReferenceForm[];
  /** A switch outside the server's own entry. */
  turnsOff?(server: string, settings: JsonObject, around: Surroundings): boolean;
  /** What the file holds that is not read, in a sentence. */
  leftOut?(settings: JsonObject, around: Surroundings): string | undefined;
  /** Its `command` may be a whole command line. */
  splitsCommand?: boolean;
}

/** How `run` hands a client its servers, each behind a tap. */
export interface LaunchRules {
  /** The names of its program and of its npm package. */
  programs: string[];
  prepare(launch: Launch): Promise<Handover>;
}

/** The arguments to start a client with, where they change, and the variables to add. */
export interface Handover {
  args?: string[];
  env?: Record<string, string>;
}

export interface Launch extends Surroundings {
  /** The words after the program's name. */
  args: string[];
  home: string;
  /** Empty where there is no such file. */
  read(...path: string[]): Promise<JsonObject>;
  /** Writes a file in the run's own folder, for this user alone, and gives its path. */
  save(name: string, settings: JsonObject): Promise<string>;
  /** The stdio servers among these, each started through a tap. */
  tapped(servers: JsonObject): Record<string, JsonObject>;
  /** The arguments, with a tapped copy for each file or JSON text that follows this flag, and the servers in those. */
  tappedInFlag(flag: string, takesList?: boolean): Promise<{ args: string[]; servers: JsonObject }>;
  /** The run's own server under a name that these leave free, if it has one. Only a mock gets `approval`. */
  added(
    servers: JsonObject,
    entry: (url: string) => JsonObject,
    approval?: JsonObject,
  ): Record<string, JsonObject>;
  /** Tells the user of a server that will not be traced. */
  note(message: string): void;
}
