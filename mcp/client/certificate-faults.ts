const FILE = "the PEM file that NODE_EXTRA_CA_CERTS names";

/** Each pattern has the words of Deno's `fetch` and those of `node:https`. */
const FAULTS: [pattern: RegExp, cause: string, check: string][] = [
  [/Expired|has expired/, "has expired", "Renew it, or check this machine's clock."],
  [/NotValidYet|not valid yet|not yet valid/, "is not valid yet", "Check the clocks of both machines."],
  [
    /not valid for (any )?name|NotValidForName|does not match certificate/,
    "is not for this host name",
    "Use a name that it lists, or make one with this host in its subjectAltName.",
  ],
  [
    /CaUsedAsEndEntity|self.signed certificate(?! in)/,
    "is self-signed and not trusted",
    `To trust it, that very certificate has to be in ${FILE}.`,
  ],
  [
    /UnknownIssuer|unable to (verify the first|get (local )?issuer)|self.signed certificate in/,
    "has an issuer that is not trusted",
    `The issuer's certificate, and any intermediate one that the server does not send, has to be in ${FILE}.`,
  ],
];

/** What is wrong with a server's certificate and what to do, where that is why a connection failed. */
export function certificateFault(reason: string): string | undefined {
  if (!/certificate/i.test(reason)) return;
  const [, cause, check] = FAULTS.find(([pattern]) => pattern.test(reason)) ??
    [undefined, `was refused (${reason.replace(/.*peer certificate: /s, "")})`, `Check it, and ${FILE}.`];
  return `its TLS certificate ${cause}. ${check}`;
}
