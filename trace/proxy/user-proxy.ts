import { Buffer } from "node:buffer";
import { BlockList, isIP } from "node:net";
import { percentDecoded } from "../../base/text.ts";
import { addressOf } from "../tap/dial.ts";

/** The proxies that the user's environment names. */
export interface UserProxies {
  http?: URL;
  https?: URL;
  /** The entries of NO_PROXY. */
  exceptions: string[];
}

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1"];

/** Undefined where the URL is reached directly. */
export function proxyFor(url: URL, { http, https, exceptions }: UserProxies): URL | undefined {
  const proxy = url.protocol === "https:" ? https : http;
  if (!proxy || exceptions.some((entry) => covers(entry, url))) return undefined;
  // A proxy on another machine would reach its own loopback.
  return isLocal(url) && !isLocal(proxy) ? undefined : proxy;
}

export function isLocal(url: URL): boolean {
  return url.hostname === "0.0.0.0" || LOOPBACK.some((entry) => covers(entry, url));
}

/** The value of Proxy-Authorization for the login in a proxy's URL. */
export function loginOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(`${percentDecoded(username)}:${percentDecoded(password)}`).toString("base64")}`;
}

/** An entry is `*`, a domain with all below it, an address or a range, and may have a port. */
function covers(entry: string, url: URL): boolean {
  const { host, port } = addressOf(url);
  const [, name = entry, onlyPort] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ??
    [];
  if (onlyPort && Number(onlyPort) !== port) return false;
  const [address = "", bits] = name.split("/");
  if (!isIP(address)) {
    return name === "*" || `.${host.replace(/\.$/, "")}`.endsWith(name.toLowerCase().replace(/^\*?\.?/, "."));
  }
  const [family, width] = isIP(address) === 4 ? ["ipv4", 32] as const : ["ipv6", 128] as const;
  const prefix = Number(bits ?? width);
  if (isIP(host) !== isIP(address) || !(Number.isInteger(prefix) && prefix >= 0 && prefix <= width)) {
    return false;
  }
  const range = new BlockList();
  range.addSubnet(address, prefix, family);
  return range.check(host, family);
}
