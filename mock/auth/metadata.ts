import { AUTH_METHODS } from "./clients.ts";
import { isPlanted, type LoginReply, type LoginRequest } from "./login.ts";
import { BASE_SCOPE, OTHER_RESOURCE } from "./site.ts";
import { GRANT_TYPES } from "./token-endpoint.ts";

/** RFC 9728, for the MCP endpoint at `path`. */
export function resourceMetadata(login: LoginRequest, path: string): LoginReply {
  const { issuer } = login.site;
  const fault = isPlanted(login, "wrongResource") ? "wrongResource" : undefined;
  const body = {
    resource: fault ? OTHER_RESOURCE : issuer + path,
    authorization_servers: [issuer],
    scopes_supported: [BASE_SCOPE],
    bearer_methods_supported: ["header"],
  };
  return { body, fault };
}

/** RFC 8414. A client that is told of metadata documents uses one and does not register, so it is told only if one can be read. */
export function serverMetadata(login: LoginRequest, readsDocuments: boolean): LoginReply {
  const { issuer } = login.site;
  const fault = isPlanted(login, "noRegistration") ? "noRegistration" : undefined;
  const body = {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    registration_endpoint: fault ? undefined : `${issuer}/register`,
    scopes_supported: [BASE_SCOPE],
    response_types_supported: ["code"],
    grant_types_supported: [...GRANT_TYPES.keys()],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    code_challenge_methods_supported: ["S256"],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: readsDocuments,
  };
  return { body, fault };
}
