const DULL_HEADERS = new RegExp(
  "^(accept-(encoding|language)|cache-control|connection|content-length|date|keep-alive|vary|transfer-encoding|" +
    "x-accel-buffering|x-stainless-.*)$",
);

/** Whether a kept trace can do without this header. */
export function isDullHeader(name) {
  return DULL_HEADERS.test(name);
}
