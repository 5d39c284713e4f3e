import { Hono } from "hono";
import type { Rows } from "../store/store.ts";
import { routeOf } from "./route.ts";

export type AdminEnv = { Bindings: { scope: string } };

/** The routes under `/_lab/`. The front door has checked the caller, and cut the scope off the path. */
export function adminRoutes(rows: Rows): Hono<AdminEnv> {
  const app = new Hono<AdminEnv>({ getPath: (request: Request) => pathIn(request.url) });
  app.get("/trace", async ({ env }) => {
    const lines = async function* (): AsyncIterable<string> {
      for await (const { line } of rows.read(env.scope)) yield `${line}\n`;
    };
    return new Response(ReadableStream.from(lines()).pipeThrough(new TextEncoderStream()), {
      headers: {
        "content-type": "application/x-ndjson",
        "x-lab-rows-dropped": String(await rows.dropped(env.scope)),
      },
    });
  });
  app.notFound(({ req }) => {
    const known = app.routes.map(({ method, path }) => `${method} /_lab${path}`).join(", ");
    return Response.json(
      { error: `There is no route ${req.method} /_lab${req.path}. There are: ${known}.` },
      { status: 404 },
    );
  });
  return app;
}

function pathIn(url: string): string {
  return routeOf(url).path.slice("/_lab".length) || "/";
}
