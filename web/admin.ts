import { Hono } from "hono";
import { reasonOf } from "../base/errors.ts";
import type { Control } from "../mock/server/control.ts";
import type { Rows } from "../store/store.ts";
import { listCalls } from "./admin-calls.ts";
import { addMockRoutes } from "./admin-mock.ts";
import { routeOf } from "./route.ts";
import { statusOf } from "./status.ts";

export type AdminEnv = { Bindings: { scope: string } };

/** The routes under `/_lab/`. Their mount has checked the caller. */
export function adminRoutes(rows: Rows, control?: Control): Hono<AdminEnv> {
  const app = new Hono<AdminEnv>({ getPath: (request: Request) => pathIn(request.url) });
  const known = (): string[] => app.routes.map(({ method, path }) => `${method} /_lab${path}`);
  app.get("/", ({ env }) => Response.json({ scope: env.scope, routes: known() }));
  app.get("/trace", async ({ env }) => {
    const lines = async function* (): AsyncIterable<Uint8Array> {
      const encoder = new TextEncoder();
      for await (const { line } of rows.read(env.scope)) yield encoder.encode(`${line}\n`);
    };
    return new Response(ReadableStream.from(lines()), {
      headers: {
        "content-type": "application/x-ndjson",
        "x-lab-rows-dropped": String(await rows.dropped(env.scope)),
      },
    });
  });
  app.get("/calls", async ({ env, req }) => {
    const calls = await listCalls(rows, env.scope, new URL(req.url).searchParams);
    return Response.json({ calls, dropped: await rows.dropped(env.scope) });
  });
  app.get("/why", async ({ env, req }) => {
    const { whyResponse } = await import("./admin-why.ts");
    return await whyResponse(rows, env.scope, new URL(req.url).searchParams);
  });
  app.post("/reset", async ({ env }) => {
    await Promise.all([rows.clear(env.scope), control?.scenario(env.scope).reset()]);
    return Response.json({ ok: true });
  });
  if (control) addMockRoutes(app, control);
  app.notFound(({ req }) => {
    const error = `There is no route ${req.method} /_lab${req.path}. There are: ${known().join(", ")}.`;
    return Response.json({ error }, { status: 404 });
  });
  app.onError((error) => Response.json({ error: reasonOf(error) }, { status: statusOf(error) }));
  return app;
}

function pathIn(url: string): string {
  return routeOf(url).path.slice("/_lab".length) || "/";
}
