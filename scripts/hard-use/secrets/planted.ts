import { join } from "node:path";
import { createHandler } from "../../../mod.ts";
import { listen, type Listening } from "../../../web/listen.ts";
import { ROOT } from "../fuzz/seeds.ts";

/** None has the shape of a well-known key, so only its place or its name gives it away. */
export const SECRETS = {
  bearer: "plant0bearer0x71",
  apiKey: "plant0apikey0x72",
  cookie: "plant0cookie0x73",
  setCookie: "plant0server0x74",
  urlPassword: "plant0inurl00x75",
  urlKey: "plant0query00x76",
  labToken: "plant0lab0000x77",
  sessionSecret: "plant0session0x78",
  databasePassword: "plant0database79",
  argument: "plant0argument80",
  variable: "plant0variable81",
} as const;

/** Lines of a file that a tool reads. Each gets a secret of its own for the `@`. */
const FORMS = [
  "password: @",
  "aws_secret_access_key = @",
  'SECRET_KEY = "@"',
  "//registry.example/:_authToken=@",
  "Server=db;Password=@;",
  "Authorization: Basic @",
  '"args": ["--api-key","@"]',
  "deploy --access-token=@",
  "X-API-Key: @",
  '{"slack_token": "@", "userToken": "@"}',
];
export const IN_FILE: Record<string, string> = Object.fromEntries(
  FORMS.map((form, n) => [form, `plant0in0file0x${n}Z`]),
);
/** It only looks like secrets, and has to stay. */
export const CODE = "MAX_TOKEN=tokenizer.model_max_length";
const FILE = [...FORMS.map((form) => form.replaceAll("@", IN_FILE[form]!)), CODE].join("\n");

export const READER = {
  tools: [{ name: "read_settings", description: "Read the settings.", annotations: { readOnlyHint: true } }],
  rules: [{ tool: "read_settings", text: FILE }],
};
export const READER_PROMPT = "Read the settings";

const BASIC = btoa(`user:${SECRETS.urlPassword}`);

export const HEADERS: Record<string, string> = {
  "authorization": `Bearer ${SECRETS.bearer}`,
  "x-api-key": SECRETS.apiKey,
  "cookie": `theme=dark; sid=${SECRETS.cookie}`,
};

/** Everything that was printed, served or written, by where it came from. */
export class Outputs {
  readonly texts: [place: string, text: string][] = [];

  add(place: string, text: string): string {
    this.texts.push([place, text]);
    return text;
  }

  addFolder(folder: string): void {
    for (const { name, isDirectory } of Deno.readDirSync(folder)) {
      const path = join(folder, name);
      if (isDirectory) this.addFolder(path);
      else this.add(path, Deno.readTextFileSync(path));
    }
  }

  leaks(): string[] {
    return this.texts.flatMap(([place, text]) =>
      Object.entries({ ...SECRETS, ...IN_FILE, basic: BASIC }).flatMap(([name, secret]) => {
        const at = text.indexOf(secret);
        return at === -1 ? [] : [`${name} is in ${place}: ${text.slice(Math.max(0, at - 70), at + 25)}`];
      })
    );
  }
}

/**
 * A server and model that set a cookie. Under `/scope/refuse` it quotes the credentials that it refuses, as real ones
 * do. `received` gets what it was sent, and `spans` what it gets as a collector.
 */
export async function startUpstream(received: Outputs, spans: Outputs): Promise<Listening> {
  const lab = await createHandler({ mock: READER, tools: ["real-estate"] });
  return await listen({
    close: lab.close,
    async handler(request, info) {
      const { searchParams, pathname } = new URL(request.url);
      if (pathname === "/v1/traces") return spans.add("spans", await request.text()), new Response();
      const given = [
        ...Object.keys(HEADERS).map((name) => request.headers.get(name)),
        searchParams.get("api_key"),
      ];
      const quoted = given.flatMap((value) => value?.split(/sid=|^Bearer /).at(-1) ?? []).join(" or ");
      received.add(pathname, quoted + await request.clone().text());
      const response = pathname.startsWith("/scope/refuse/")
        ? Response.json({ error: { code: 401, message: `We do not know ${quoted} here.` } }, { status: 401 })
        : await lab(request, info);
      response.headers.set("set-cookie", `upstream=${SECRETS.setCookie}; HttpOnly`);
      return response;
    },
  }, { host: "127.0.0.1", port: 0 });
}

/** A browser's export, which nothing has redacted. */
export function rawHar(name: string): string {
  const har = JSON.parse(Deno.readTextFileSync(`${ROOT}fixtures/cases/${name}.har`));
  for (const { request, response } of har.log.entries) {
    request.url = `${
      request.url.replace("://", `://user:${SECRETS.urlPassword}@`)
    }?api_key=${SECRETS.urlKey}`;
    request.headers.push(...Object.entries(HEADERS).map(([name, value]) => ({ name, value })));
    request.cookies = [{ name: "sid", value: SECRETS.cookie }];
    response.headers.push({ name: "Set-Cookie", value: `upstream=${SECRETS.setCookie}` });
  }
  return JSON.stringify(har);
}

/** A log of the Python lab, which did not redact. */
export function rawLog(): string {
  const args = { query: "a", password: SECRETS.argument };
  const row = { at: "2026-01-01T00:00:00Z", event: "tools/call", tool: "login", arguments: args, result: [] };
  return `${JSON.stringify({ ...row, outcome: "empty" })}\n`;
}
