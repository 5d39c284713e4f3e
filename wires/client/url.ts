import { CHAT_ADVICE } from "../../base/advice.ts";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Wire } from "../wire.ts";
import { WIRES } from "../wires.ts";

/** The part of a model's URL that each API's own path is appended to. A path that names no version gets /v1. */
export function baseUrl(given: string | URL, { nameFlag } = CHAT_ADVICE): URL {
  const text = String(given).trim();
  const url = URL.parse(text);
  if (url?.username || url?.password) {
    throw new UserError("The model's URL holds a login. Leave it out, and give a key with --api-key-env.");
  }
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(
      `${quote(text)} is not an http:// or https:// URL. --model takes an endpoint, such as ` +
        `http://127.0.0.1:11434/v1, and ${nameFlag} the name of a model.`,
    );
  }
  const path = url.pathname.replace(/\/+$/, "");
  const address = wireAt(url)?.address;
  const base = path.replace(address?.suffix ?? /\/models$/, "");
  // A whole URL shows its base, unless the API has no version in its paths.
  const isWhole = base !== path && address?.path(`${base}/v1`, { stream: false }) !== path;
  url.pathname = isWhole || /\/v\d\w*(\/|$)/.test(base) ? base : `${base}/v1`;
  return url;
}

/** The API whose own path a URL ends in. */
export function wireAt(url: string | URL): Wire | undefined {
  const path = URL.parse(url)?.pathname.replace(/\/+$/, "") ?? "";
  return WIRES.find(({ address }) => address?.suffix.test(path));
}

/** A base with an API's path on it. Its query stays. */
export function urlBelow(base: URL, path: (base: string) => string): URL {
  const [pathname, query] = path(base.pathname.replace(/\/$/, "")).split("?");
  const search = [base.search.slice(1), query].filter(Boolean).join("&");
  return Object.assign(new URL(base), { pathname, search });
}
