/**
 * Loaded into each Node.js process. Before 22.21 and 24, `fetch` reads no proxy variable, so it gets an agent of its
 * own class that connects through the proxy. In 22, the built-in support would print a warning over the program.
 */
export const NODE_PRELOAD = `"use strict";
const { env, versions } = process;
const [major, minor] = versions.node.split(".").map(Number);
const plain = globalThis.fetch;
if (versions.deno || versions.bun || major >= 24 || !plain || !env.HTTPS_PROXY) return;
if (major === 22 && minor >= 21) {
  const emit = process.emit;
  process.emit = function (name, warning) {
    return name === "warning" && warning.code === "UNDICI-EHPA" ? false : emit.apply(this, arguments);
  };
  return;
}

const proxy = new URL(env.HTTPS_PROXY);
function connect({ hostname, port, protocol, servername }, done) {
  const path = hostname.replace(/^[^[].*:.*|^:.*/, "[$&]") + ":" + (port || (protocol === "https:" ? 443 : 80));
  const headers = { "proxy-authorization": "Basic " + btoa(proxy.username + ":" + proxy.password) };
  require("http").request({ host: proxy.hostname, port: proxy.port, method: "CONNECT", path, headers, agent: false })
    .on("error", done).on("connect", (answer, socket) => {
      if (answer.statusCode !== 200) return done(new Error("The proxy answered " + answer.statusCode));
      if (protocol !== "https:") return done(null, socket);
      const secure = require("tls").connect({ socket, host: hostname, servername, ALPNProtocols: ["http/1.1"] });
      secure.once("error", done).once("secureConnect", () => done(null, secure.off("error", done)));
    }).end();
}

// Reading Headers loads undici, which sets the dispatcher. One that the program sets later takes its place.
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");
void Headers;
if (globalThis[DISPATCHER]) globalThis[DISPATCHER] = new globalThis[DISPATCHER].constructor({ connect });
`;
