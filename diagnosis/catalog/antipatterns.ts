import { AFTER_CALL } from "./after-call.ts";
import { BEFORE_MODEL } from "./before-model.ts";
import { IN_REPLY } from "./in-reply.ts";

/** Every failure that `why` can name. An id keeps its meaning for good. */
export const ANTIPATTERNS = { ...BEFORE_MODEL, ...IN_REPLY, ...AFTER_CALL };

export type AntipatternId = keyof typeof ANTIPATTERNS;

export function isAntipatternId(id: unknown): id is AntipatternId {
  return typeof id === "string" && Object.hasOwn(ANTIPATTERNS, id);
}
