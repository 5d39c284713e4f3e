import type { DataFile } from "../../../base/data-file.ts";
import { asObject } from "../../../base/json.ts";

/** Swagger counts, so that it is refused by its name. */
export function isSpec({ value }: DataFile): boolean {
  const { openapi, swagger, tools } = asObject(value);
  return (openapi ?? swagger) !== undefined && tools === undefined;
}
