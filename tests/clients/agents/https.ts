import { must } from "./install.ts";

/** HTTPS on localhost in front of a port. Its authority comes from OpenSSL, so it shares no code with the proxy's. */
export async function httpsBefore(port, folder) {
  const make = (name, ...more) =>
    must(
      "openssl",
      ..."req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" "),
      ...[
        "-subj",
        `/CN=${name}`,
        "-keyout",
        `${folder}/${name}.key`,
        "-out",
        `${folder}/${name}.pem`,
        ...more,
      ],
    );
  await make("root", "-addext", "keyUsage=keyCertSign");
  await make(
    "localhost",
    ...["-CA", `${folder}/root.pem`, "-CAkey", `${folder}/root.key`],
    ...["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"],
  );
  const [cert, key] = ["pem", "key"].map((end) => Deno.readTextFileSync(`${folder}/localhost.${end}`));
  const listener = Deno.listenTls({ hostname: "127.0.0.1", port: 0, cert, key });
  (async () => {
    for await (const outer of listener) {
      const inner = await Deno.connect({ hostname: "127.0.0.1", port });
      Promise.allSettled([outer.readable.pipeTo(inner.writable), inner.readable.pipeTo(outer.writable)]);
    }
  })().catch(() => {});
  return {
    url: `https://localhost:${listener.addr.port}`,
    root: `${folder}/root.pem`,
    [Symbol.dispose]: () => listener.close(),
  };
}
