import type { Entries } from "./antipattern.ts";

/** The steps of an OAuth login, which are part of the stage `connect`. */
export const LOGIN = {
  // After a 401, the metadata gets an error, or names another resource or issuer.
  OAUTH_DISCOVERY_FAILED: {
    meaning: "OAuth discovery failed: the metadata is missing, or does not fit the server",
    fix:
      "If the server takes a fixed key, give the client that. For OAuth, serve /.well-known/oauth-protected-resource, and let it through any proxy.",
  },
  // The metadata has no registration_endpoint, or registration gets an error.
  OAUTH_REGISTRATION_FAILED: {
    meaning: "OAuth registration failed, so the client has no id",
    fix:
      "Register the client with the authorization server by hand and give it that client id, or turn on dynamic client registration there. Then log in.",
  },
  // The authorization request gets an error, or no token request follows it.
  OAUTH_AUTHORIZATION_FAILED: {
    meaning: "OAuth authorization was refused, or never finished",
    fix:
      "Correct the authorization request as the error says. It needs a known client id, one of that client's redirect URLs, and PKCE with S256.",
  },
  // The token request gets an error, or the next request with a new token gets 401.
  OAUTH_TOKEN_FAILED: {
    meaning: "The client got no OAuth token that works",
    fix:
      "Have the client redeem each code once and at once, with the code_verifier and redirect_uri of its authorization request.",
  },
  // A 401 about the audience, or invalid_target from the authorization server.
  OAUTH_WRONG_AUDIENCE: {
    meaning: "The OAuth token is for another server",
    fix:
      "Have the client send this server's URL as resource, and the authorization server put it in the token's audience (aud). Then log in again.",
  },
  // 403 with insufficient_scope that no new login mends, or invalid_scope.
  OAUTH_SCOPE_LACKING: {
    meaning: "The OAuth token has too little scope",
    fix: "Log in again, and ask for the scope that this request needs.",
  },
  // A 401 that says so, and no request for a token.
  OAUTH_NOT_REFRESHED: {
    meaning: "The OAuth token expired, and the client did not refresh it",
    fix:
      "Have the client use its refresh token after a 401, and repeat the request. A new login or token helps only until that one expires.",
  },
  // A refresh_token grant gets an error.
  OAUTH_REFRESH_FAILED: {
    meaning: "The authorization server refused to refresh the token",
    fix:
      "Log in again. If it recurs, have the client save each new refresh token and refresh only once at a time, and check how long refresh tokens last.",
  },
} satisfies Entries;
