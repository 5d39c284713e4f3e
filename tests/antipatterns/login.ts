// A login step by step, with one reply changed. Each twin is a login that gets past the same point.
import { text } from "../support/scene.ts";
import { RESULT, TOOL } from "./capture.ts";

const [SERVER, ISSUER] = ["http://post.test/mcp", "http://login.test"];
const METADATA = "http://post.test/.well-known/oauth-protected-resource/mcp";
export const challenge = (status, fields = "") => ({
  status,
  headers: { "www-authenticate": `Bearer ${fields}${fields && ", "}resource_metadata="${METADATA}"` },
});
const EXPIRED = challenge(401, 'error="invalid_token", error_description="Token expired"');
const TOO_LITTLE = challenge(403, 'error="insufficient_scope", scope="parcels"');
const TOKEN = { body: { access_token: "a", refresh_token: "r" } };
export const error = (code, status = 400) => ({ status, body: { error: code } });
export const back = (query) => ({ status: 302, headers: { location: `http://localhost:9/back?${query}` } });

function request(scene, method, url, body, { status = 200, headers, body: got }) {
  scene.add({
    wire: "mcp",
    request: { method, url, body },
    response: { status, headers, body: JSON.stringify(got) },
  });
}

export const STEPS = {
  refusal(scene, reply = challenge(401)) {
    const body = { jsonrpc: "2.0", id: 0, method: "initialize" };
    scene.http("mcp", { url: SERVER, headers: {}, body }, reply);
  },
  resource: (scene, reply = { body: { resource: SERVER, authorization_servers: [ISSUER] } }) =>
    request(scene, "GET", METADATA, undefined, reply),
  issuer: (scene, reply = { body: { issuer: ISSUER } }) =>
    request(scene, "GET", `${ISSUER}/.well-known/oauth-authorization-server`, undefined, reply),
  register: (scene, reply = { status: 201, body: { client_id: "c" } }) =>
    request(scene, "POST", `${ISSUER}/clients`, '{"redirect_uris":[]}', reply),
  authorize: (scene, reply = back("code=4%2F0Adeu5BW")) =>
    request(scene, "GET", `${ISSUER}/a?response_type=code&client_id=c`, undefined, reply),
  token: (scene, reply = TOKEN) =>
    request(scene, "POST", `${ISSUER}/t`, "code=4%2F0Adeu5BW&grant_type=authorization_code", reply),
};
const refresh = (scene, reply = TOKEN) =>
  request(scene, "POST", `${ISSUER}/t`, "grant_type=refresh_token", reply);

/** The steps up to `last`, which gets `reply`. */
export const loginUntil = (last, reply?) => (scene) => {
  for (const [name, step] of Object.entries(STEPS)) {
    step(scene, name === last ? reply : undefined);
    if (name === last) return;
  }
};
const whole = loginUntil("token");
const retriedAt = (step, reply) => [loginUntil(step, reply), {
  after: { start: (scene) => [loginUntil(step, reply), whole].forEach((login) => login(scene)) },
}];
const callAgain = (scene) =>
  scene.mcp("tools/call", { name: TOOL.name, arguments: { code: "KX41" } }, text(RESULT));
export const midChat = (call, ...steps) => ({
  call,
  after: { start: whole, call: (scene) => steps.forEach((step) => step(scene)) },
});
export const REFRESHED = midChat(EXPIRED, refresh, callAgain);
export const STEPPED_UP = midChat(TOO_LITTLE, STEPS.authorize, STEPS.token, callAgain);

export const login = {
  OAUTH_DISCOVERY_FAILED: [
    loginUntil("resource", { body: { resource: "http://post.test/other", authorization_servers: [ISSUER] } }),
    loginUntil("resource", { body: { resource: "http://post.test", authorization_servers: [ISSUER] } }),
    "AUTH_REFUSED",
  ],
  OAUTH_REGISTRATION_FAILED: retriedAt("register", error("access_denied", 403)),
  OAUTH_AUTHORIZATION_FAILED: retriedAt("authorize", back("error=access_denied")),
  OAUTH_TOKEN_FAILED: retriedAt("token", error("invalid_client", 401)),
  OAUTH_WRONG_AUDIENCE: [
    { call: challenge(401, 'error="invalid_token", error_description="Bad audience"') },
    { call: challenge(401, 'error="invalid_token", scope="audience"') },
    "AUTH_REFUSED",
  ],
  OAUTH_SCOPE_LACKING: [midChat(TOO_LITTLE), STEPPED_UP],
  OAUTH_NOT_REFRESHED: [midChat(EXPIRED), REFRESHED],
  OAUTH_REFRESH_FAILED: [midChat(EXPIRED, (scene) => refresh(scene, error("invalid_grant"))), REFRESHED],
};
