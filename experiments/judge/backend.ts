import { type DataFile, valueError } from "../../base/data-file.ts";
import { isObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Watcher } from "../../mcp/exchange.ts";
import { digestOf, madeUpAnswer } from "../../mock/judge/make-up.ts";
import type { Item } from "./judged.ts";

export interface Backend {
  name: "mock" | "fixture" | "typesafe" | "model";
  model?: string;
  /** The answer, not yet checked. It throws where none came. `watcher` hears of each attempt. */
  answer(item: Omit<Item, "truth">, watcher: Watcher): unknown;
}

/** What a lab's /v1/systemone says with no mock file. */
export const MOCK_BACKEND: Backend = {
  name: "mock",
  answer: ({ state, question }) => madeUpAnswer(digestOf(state), question),
};

/** A map from `CASE/QUESTION`, or from `QUESTION` for every case, to the answer. */
export function fixtureBackend(file: DataFile): Backend {
  if (!isObject(file.value)) {
    throw valueError(file, [], "expected a map from the names of questions to answers");
  }
  return {
    name: "fixture",
    answer({ id, name }): unknown {
      const key = [`${id}/${name}`, name].find((key) => valueAt(file.value, [key]) !== undefined);
      if (key !== undefined) return valueAt(file.value, [key]);
      throw new Error(`The fixture file has neither ${quote(`${id}/${name}`)} nor ${quote(name)}.`);
    },
  };
}
