/** What a client starts in place of a stdio server that `run` replays. It ends with the server's side, and gives the exit code. */
export async function pipeStdio(port: number): Promise<number> {
  const socket = await Deno.connect({ hostname: "127.0.0.1", port }).catch(() => undefined);
  if (!socket) {
    console.error("The run that replayed this server has ended.");
    return 2;
  }
  socket.setNoDelay();
  Deno.stdin.readable.pipeTo(socket.writable, { preventClose: true }).then(() => socket.closeWrite()).catch(
    () => {},
  );
  await socket.readable.pipeTo(Deno.stdout.writable, { preventClose: true }).catch(() => {});
  return 0;
}
