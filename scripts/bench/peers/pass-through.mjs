// The floor for the tap: it relays each request to the port before its own, and does nothing else.
import { Agent, createServer, request } from "node:http";
import process from "node:process";
import { port } from "./tool.mjs";

const upstream = { host: "127.0.0.1", port: process.argv.at(-2), agent: new Agent({ keepAlive: true }) };
createServer((incoming, response) => {
  const { method, url: path, headers } = incoming;
  incoming.pipe(request({ ...upstream, method, path, headers }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  }));
}).listen(port, "127.0.0.1");
