// The proxies and the certificates that the program would use without `run`.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { withoutLoginAndQuery } from "../../base/credentials.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Network } from "../../trace/proxy/outbound.ts";
import { warn } from "../target.ts";

export type Environment = Record<string, string>;

/** Each names a file that takes the place of a program's roots. */
export const BUNDLE_VARIABLES = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "CARGO_HTTP_CAINFO",
  "PIP_CERT",
  "HTTPLIB2_CA_CERTS",
  "NIX_SSL_CERT_FILE",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
  "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
];
/** Each names a file that is added to a program's roots. */
export const EXTRA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export interface UserNetwork extends Network {
  /** The roots that come from the user's variables. */
  ownRoots: string[];
}

export function readNetwork(env: Environment): UserNetwork {
  const ownRoots = [
    ...new Set(
      [...BUNDLE_VARIABLES, ...EXTRA_VARIABLES, "SSL_CERT_DIR"].flatMap((name) => rootsIn(name, env)),
    ),
  ];
  const system = SYSTEM_BUNDLES.filter((path) => existsSync(path)).slice(0, 1).flatMap(certificatesAt);
  const all = proxyIn("all_proxy", env);
  return {
    ownRoots,
    roots: [...new Set([...ownRoots, ...system, ...rootCertificates])],
    proxies: {
      http: proxyIn("http_proxy", env) ?? all,
      https: proxyIn("https_proxy", env) ?? all,
      exceptions: (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/).filter(Boolean),
    },
  };
}

function proxyIn(lower: string, env: Environment): URL | undefined {
  const name = env[lower] ? lower : lower.toUpperCase();
  const text = env[name]?.trim();
  if (!text) return undefined;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url?.hostname && /^(https?|socks(4a?|5h?)?):$/.test(url.protocol)) return url;
  throw new UserError(
    `Bad value for ${name} (${
      quote(withoutLoginAndQuery(text))
    }): expected the URL of an HTTP, HTTPS or SOCKS proxy.`,
  );
}

function rootsIn(name: string, env: Environment): string[] {
  const paths = name === "SSL_CERT_DIR" ? env[name]?.split(delimiter) : [env[name]];
  return (paths ?? []).flatMap((path) => {
    try {
      return path ? certificatesAt(path) : [];
    } catch (error) {
      warn(`${name} names ${path}, which cannot be read: ${reasonOf(error)}.`);
      return [];
    }
  });
}

/** In a file, or in the files of a folder. */
function certificatesAt(path: string): string[] {
  if (!Deno.statSync(path).isDirectory) return Deno.readTextFileSync(path).match(CERTIFICATE) ?? [];
  return [...Deno.readDirSync(path)].map(({ name }) => join(path, name))
    .filter((file) => existsSync(file) && Deno.statSync(file).isFile).flatMap(certificatesAt);
}
