import { distance } from "fastest-levenshtein";
import { nearest, quote } from "../../base/text.ts";
import { ApiError } from "../../wires/api-error.ts";
import type { ListedModel } from "../../wires/mock-api.ts";
import type { Wire } from "../../wires/wire.ts";
import { DEFAULT_WIRE, WIRES } from "../../wires/wires.ts";
import { type Quirk, QUIRKS } from "./quirks.ts";

/** The plain model comes first, since clients take the first as their default. */
export function listModels(base: string, wire: Wire): ListedModel[] {
  return [modelEntry(base), ...quirksOn(wire).map((quirk) => modelEntry(`${base}:${quirk.name}`, quirk))];
}

export function quirksOn({ mock }: Wire): Quirk[] {
  return [...QUIRKS.filter(({ name }) => !mock?.lacks?.includes(name)), ...mock?.quirks ?? []];
}

export function modelEntry(id: string, quirk?: Quirk): ListedModel {
  const needs = quirk?.needs ? ` Needs: ${quirk.needs.join(", ")}.` : "";
  const description = quirk && `${quirk.description}.${needs}`;
  return { id, description, stage: quirk?.stage };
}

/**
 * The quirk that a model name asks for. Any other name is the plain model, so that existing settings work, unless
 * it looks like a misspelt quirk: a test that silently got the plain model would prove nothing.
 */
export function quirkOf(model: string, base: string, wire: Wire = DEFAULT_WIRE): Quirk | undefined {
  if (model === base) return;
  const prefix = [base, "lab-model"].find((name) =>
    model.startsWith(name) && /^[:/_-]/.test(model.slice(name.length))
  );
  const wanted = (prefix ? model.slice(prefix.length + 1) : model.split(":").at(-1)!).slice(0, 128);
  const quirks = quirksOn(wire);
  const quirk = quirks.find(({ name }) => name === wanted);
  if (quirk || wanted === "latest") return quirk;
  const elsewhere = WIRES.filter((other) =>
    other.mock && quirksOn(other).some(({ name }) => name === wanted)
  );
  if (elsewhere.length > 0) {
    const where = elsewhere.map(({ title }) => title).join(", ");
    const message = `The quirk ${quote(wanted)} cannot show on ${wire.title}. It does on ${where}.`;
    throw new ApiError(message, "model", "model_not_found", 404);
  }
  const [closest] = nearest(wanted, quirks.map(({ name }) => name), 1);
  const namesQuirk = prefix !== undefined && model[prefix.length] === ":";
  if (!namesQuirk && distance(wanted.toLowerCase(), closest!) > 3) return;
  throw new ApiError(
    `The model ${
      quote(model)
    } does not exist. Did you mean "${base}:${closest}"? GET /v1/models lists them all.`,
    "model",
    "model_not_found",
    404,
  );
}
