import { BlockList, isIP } from "node:net";

/** What LibreChat counts as private. */
const PRIVATE = {
  ipv4: [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
  ],
  ipv6: ["::/127", "fc00::/7", "fe80::/10"],
};

/**
 * LibreChat refuses a private address that is not listed, with no request on the wire, and refuses the whole file
 * if a public one is. A name may resolve to either, and can always be listed.
 */
export function allowedAddresses({ hostname, port, protocol }: URL): string[] {
  const address = hostname.replace(/^\[|\]$/g, "");
  if (isIP(address) && !isPrivate(address)) return [];
  return [`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
}

function isPrivate(address: string): boolean {
  const family = isIP(address) === 4 ? "ipv4" : "ipv6";
  const ranges = new BlockList();
  for (const [network, bits] of PRIVATE[family].map((range) => range.split("/"))) {
    ranges.addSubnet(network!, Number(bits), family);
  }
  return ranges.check(address, family);
}
