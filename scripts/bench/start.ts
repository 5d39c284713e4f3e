import { callOnce, prepare } from "./load.ts";
import { interleaved, median, type Section } from "./report.ts";
import { lab, peer, start } from "./servers.ts";

/** From the spawn to the first tool result, handshake included. */
export async function coldStart(): Promise<Section> {
  const contenders = [
    lab("lab, session"),
    peer("SDK 1.x, session", "sdk-1"),
    lab("lab, stateless", [], true),
    peer("SDK 2.x, stateless", "sdk-2", { stateless: true }),
    peer("mcp-lite", "mcp-lite"),
    peer("aimock (Node.js)", "aimock", { runtime: "node" }),
    peer("bare Deno.serve", "bare"),
  ];
  const samples = await interleaved(contenders, 11, async (contender) => {
    await using server = await start(contender, false);
    await callOnce(await prepare(server.port, contender.stateless));
    return performance.now() - server.spawnedAt;
  });
  const ms = samples.map(median);
  return {
    table: contenders.map(({ name }, i) => ({
      "server": name,
      "first answer ms": Math.round(ms[i]!),
      "of SDK 1.x": (ms[i]! / ms[1]!).toFixed(2),
    })),
    targets: [["sooner than the SDK's server in both eras", ms[0]! < ms[1]! && ms[2]! < ms[3]!]],
  };
}
