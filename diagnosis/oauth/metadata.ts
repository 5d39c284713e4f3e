// What in the two metadata documents makes a client give up.
import { asArray, asString, type JsonObject } from "../../base/json.ts";
import { cite } from "../finding.ts";
import type { LoginProblem } from "./challenge.ts";

/** Clients accept a resource that is the server's URL, or a parent of it. */
export function covers(resource: string, url: string): boolean {
  const [parent, own] = [URL.parse(resource), URL.parse(url)];
  const folder = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/?$/, "/");
  return !!parent && !!own && folder(own).startsWith(folder(parent));
}

/** `urls` are those by which the client may know the server, the likeliest first. */
export function resourceProblem(metadata: JsonObject, urls: string[]): LoginProblem | undefined {
  const resource = asString(metadata.resource);
  const own = cite(urls[0]?.replace(/[?#].*/s, ""));
  if (resource === undefined || !urls.some((url) => covers(resource, url))) {
    return {
      id: "OAUTH_DISCOVERY_FAILED",
      detail: `The server's metadata names ${
        resource === undefined ? "no resource" : `the resource ${cite(resource)}`
      }, and the client uses ${own}.`,
      fix:
        `Clients stop at a resource mismatch. Set "resource" in the protected resource metadata to ${own}, or give the client the URL that it names.`,
    };
  }
  if (asArray(metadata.authorization_servers).length > 0) return;
  return {
    id: "OAUTH_DISCOVERY_FAILED",
    detail: "The server's metadata names no authorization server.",
    fix: "List the issuer's URL in authorization_servers of the protected resource metadata.",
  };
}

/** `issuers` are those that the resource's metadata named, if that is known. */
export function issuerProblem(metadata: JsonObject, issuers: string[]): LoginProblem | undefined {
  const says = (detail: string, fix: string): LoginProblem => ({
    id: "OAUTH_DISCOVERY_FAILED",
    detail: `The authorization server's metadata ${detail}.`,
    fix,
  });
  const issuer = asString(metadata.issuer);
  const bare = (url: string): string => url.replace(/\/$/, "");
  if (issuer !== undefined && issuers.length > 0 && !issuers.map(bare).includes(bare(issuer))) {
    return says(
      `has the issuer ${cite(issuer)}, and the server names ${cite(issuers[0])}`,
      "Make the issuer and the entry in authorization_servers the same URL.",
    );
  }
  // A server for client credentials alone has no use for the rest.
  if (!metadata.authorization_endpoint) return;
  if (!metadata.registration_endpoint && !metadata.client_id_metadata_document_supported) {
    return {
      id: "OAUTH_REGISTRATION_FAILED",
      detail: "The authorization server's metadata has no registration_endpoint.",
    };
  }
  if (issuer === undefined || asArray(metadata.code_challenge_methods_supported).includes("S256")) return;
  return says(
    "does not offer PKCE with S256",
    'Support PKCE, and list "S256" in code_challenge_methods_supported.',
  );
}
