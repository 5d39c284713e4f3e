import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { openModel } from "./model.ts";

const BODY = 'data: {"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n';
const REPLY = "HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Type: text/event-stream\r\n" +
  `Content-Length: ${BODY.length}\r\n\r\n${BODY}`;

const SECOND_REQUEST = {
  "an empty 400, as Node does": "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n",
  "a closed connection, as llama.cpp does": "",
};

for (const [answer, bytes] of Object.entries(SECOND_REQUEST)) {
  Deno.test(`follow-ups reach a server that announces keep-alive and meets reuse with ${answer}`, async () => {
    await using server = createServer((socket) => {
      let received = "";
      socket.on("error", () => {}).on("data", (chunk) => {
        received += chunk;
        if (received.split("POST /").length > 2) socket.end(bytes);
        else if (received.endsWith("}")) socket.write(REPLY);
      });
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    const model = await openModel({ url, name: "m" });
    for (let round = 0; round < 3; round++) {
      assert.equal((await model.complete({ messages: [], stream: true })).text, "hi");
    }
  });
}
