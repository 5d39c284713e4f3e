import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
/** Below what Apple's systems accept, and longer than any session. */
const VALID_DAYS = 90;

export interface Authority {
  /** In PEM. */
  certificate: string;
  /** What a TLS server needs to answer for a host name or an address. */
  contextFor(host: string): Promise<SecureContext>;
}

/** A certificate authority whose key cannot be exported. Its certificates have all that X509_STRICT asks for. */
export async function createAuthority(): Promise<Authority> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
  const serverKeys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const key = x509.PemConverter.encode(
    await crypto.subtle.exportKey("pkcs8", serverKeys.privateKey),
    "PRIVATE KEY",
  );
  const shared = {
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
  };
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...shared,
    name: `CN=toolcall-lab run ${crypto.randomUUID().slice(0, 8)}`,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });

  async function issue(host: string): Promise<SecureContext> {
    const certificate = await x509.X509CertificateGenerator.create({
      ...shared,
      // A common name holds 64 characters, and clients read the alternative name.
      subject: "O=toolcall-lab run",
      issuer: root.subject,
      publicKey: serverKeys.publicKey,
      signingKey: keys.privateKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
        await x509.SubjectKeyIdentifierExtension.create(serverKeys.publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return createSecureContext({ key, cert: certificate.toString("pem") });
  }

  const issued = new LRUCache<string, Promise<SecureContext>>({ max: 1000, memoMethod: issue });
  return { certificate: root.toString("pem"), contextFor: (host) => issued.memo(host) };
}
