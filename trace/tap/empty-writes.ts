import type { Socket } from "node:net";

/**
 * Deno's TLS socket at times never confirms a write of no bytes, which is how `node:http` ends a message of stated
 * length. The next message on that connection would then wait for ever.
 */
export function skipEmptyWrites(socket: Socket): Socket {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  socket._write = (chunk, encoding, done): void => chunk.length > 0 ? write(chunk, encoding, done) : done();
  socket._writev = (parts, done): void =>
    parts.some(({ chunk }) => chunk.length > 0) ? writev(parts, done) : done();
  return socket;
}
