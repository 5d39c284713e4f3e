import { type Advice, CHAT_ADVICE } from "../../base/advice.ts";

/** A form has no flags to advise. */
export const PAGE_ADVICE = Object.fromEntries(Object.keys(CHAT_ADVICE).map((key) => [key, ""])) as Advice;
