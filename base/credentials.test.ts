import assert from "node:assert/strict";
import { secretsInRequest, withoutEchoes, withoutLoginAndQuery } from "./credentials.ts";

Deno.test("a request's credentials are found in its headers, login and query, and nothing else is", () => {
  const headers = new Headers({
    authorization: "Bearer header-1",
    cookie: "sid=cookie-1",
    accept: "accept-1",
  });
  const secrets = secretsInRequest(
    "http://u:in-login-1@a.example/?apiKey=in-query-1&city=yokohama-1",
    headers,
  );
  assert.equal(
    withoutEchoes("header-1 cookie-1 in-login-1 in-query-1 yokohama-1 accept-1", secrets),
    `${"[REDACTED] ".repeat(4)}yokohama-1 accept-1`,
  );
});

Deno.test("a credential of any length is removed", () => {
  const long = "a1".repeat(40_000);
  assert.equal(withoutEchoes(`<${long}>`, [long]), "<[REDACTED]>");
});

Deno.test("a mistyped URL is shown without its login and query", () => {
  assert.equal(withoutLoginAndQuery("http://u:p/w@host:x/mcp?key=1"), "http://host:x/mcp");
  assert.equal(withoutLoginAndQuery("u:p@host/mcp?to=a@b"), "host/mcp");
});
