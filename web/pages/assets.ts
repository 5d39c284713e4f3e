import { createHash } from "node:crypto";

/** A stylesheet or a script. Each is part of a module, so a bundle needs no files beside it. */
export interface Asset {
  kind: "css" | "js";
  /** Holds a hash of the text, so a browser may keep it for good. */
  file: string;
  text: string;
}

export const ASSET_PATH = "/_lab/assets/";

const TYPES = { css: "text/css; charset=utf-8", js: "text/javascript; charset=utf-8" };
const registered = new Map<string, Asset>();

/** Call it at the top of a module: the request for an asset may reach an instance that has shown no page. */
export function stylesheet(name: string, text: string): Asset {
  return register(name, "css", text);
}

/**
 * Serves the source of `main`, so it may use nothing from outside its own body. Keep it in a .js file, which
 * is linted and needs no DOM types. Text imports would be simpler, but older runtimes need a flag for them.
 */
export function script(name: string, main: () => unknown): Asset {
  return register(name, "js", `(${main})();\n`);
}

export function assetResponse(path: string): Response {
  const asset = registered.get(path.slice(ASSET_PATH.length));
  if (!asset) return Response.json({ error: `There is no ${path}. Reload the page.` }, { status: 404 });
  return new Response(asset.text, {
    headers: {
      "content-type": TYPES[asset.kind],
      "cache-control": "public, max-age=31536000, immutable",
      "x-content-type-options": "nosniff",
    },
  });
}

function register(name: string, kind: Asset["kind"], text: string): Asset {
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 10);
  const asset = { kind, file: `${name}-${hash}.${kind}`, text };
  registered.set(asset.file, asset);
  return asset;
}
