import { WIRES } from "./wires.ts";

const VERSION = /\/v\d\w*$/;

/** What the paths of all APIs share: a model's path without an API's own part and its version. */
export function rootOf(path: string): string {
  return baseOf(path).replace(VERSION, "");
}

/** By the variable that each SDK reads, the base URL that it wants. `path` is the model's, with or without a version. */
export function sdkUrls(origin: string, path = ""): Record<string, string> {
  const base = baseOf(path);
  const versioned = /\/v\d\w*(\/|$)/.test(base);
  return Object.fromEntries(
    WIRES.toReversed().map(({ sdk }) => {
      // An SDK that wants no version adds its own.
      const own = sdk.path && versioned ? base : rootOf(path) + sdk.path;
      return [sdk.variable, origin + own];
    }),
  );
}

/** The variables that SDKs read a key from. Most refuse to start without one. */
export function sdkKeyVariables(): string[] {
  return WIRES.flatMap(({ sdk, address }) => sdk.keyVariable ?? address?.keyVariable ?? []);
}

/** For a banner. */
export function describeSdkUrls(origin: string, path?: string): string[] {
  const settings = Object.entries(sdkUrls(origin, path)).map(([variable, url]) => `  ${variable}=${url}`);
  return ["Each SDK takes the model's address in its own form:", ...settings];
}

function baseOf(path: string): string {
  const suffix = WIRES.find(({ address }) => address?.suffix.test(path))?.address?.suffix;
  return suffix ? path.replace(suffix, "") : path;
}
