import type { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { readCapped } from "../base/body.ts";
import { parseDataFile } from "../base/data-file.ts";
import { UserError } from "../base/errors.ts";
import { asObject } from "../base/json.ts";
import { formatBytes, quote } from "../base/text.ts";
import type { Control } from "../mock/server/control.ts";
import { entriesOf, MAX_OVERRIDE_BYTES } from "../mock/server/overrides.ts";
import type { AdminEnv } from "./admin.ts";

const MAX_STATE_LENGTH = 200;

/** The admin routes that change how a lab answers. A tap has none of them. */
export function addMockRoutes(app: Hono<AdminEnv>, control: Control): void {
  for (const section of ["rules", "faults", "model"] as const) {
    app.get(
      `/${section}`,
      async ({ env }) => Response.json({ [section]: await control.list(section, env.scope) }),
    );
    app.post(`/${section}`, async ({ env, req }) => {
      const body = await readJson(req.raw);
      const onlySection = Object.keys(asObject(body)).join() === section;
      const entries = [onlySection ? asObject(body)[section] : body].flat();
      return Response.json(await control.add(section, env.scope, entries), { status: 201 });
    });
    app.delete(
      `/${section}`,
      async ({ env }) => Response.json({ removed: await control.remove(section, env.scope) }),
    );
    app.delete(`/${section}/:id`, async ({ env, req }) => {
      const removed = await control.remove(section, env.scope, req.param("id"));
      if (removed > 0) return Response.json({ removed });
      const message =
        `None of the ${entriesOf(section)} added to this scope has the id ${quote(req.param("id"))}. ` +
        `GET /_lab/${section} lists them.`;
      throw new HTTPException(404, { message });
    });
  }
  app.get("/state", async ({ env }) => Response.json({ state: await control.scenario(env.scope).state() }));
  app.put("/state", async ({ env, req }) => {
    const body = await readJson(req.raw);
    const { state, ...others } = asObject(body);
    if (
      typeof state !== "string" || !state || state.length > MAX_STATE_LENGTH || Object.keys(others).length > 0
    ) {
      throw new UserError(
        `The body is ${
          quote(body)
        }: expected {"state": "NAME"}, with a name of 1 to ${MAX_STATE_LENGTH} characters.`,
      );
    }
    await control.scenario(env.scope).setState(state);
    return Response.json({ state });
  });
}

/** Whatever the content type, since `curl -d` names a form. The access checks keep other sites' forms out. */
async function readJson(request: Request): Promise<unknown> {
  const text = await readCapped(request, MAX_OVERRIDE_BYTES);
  if (text === undefined) {
    const message = `The body is past the limit of ${
      formatBytes(MAX_OVERRIDE_BYTES)
    }. Put so much in a mock file.`;
    throw new HTTPException(413, { message });
  }
  if (text.trim() === "") throw new UserError("The body is empty. Expected JSON.");
  return parseDataFile(text, "the body").value;
}
