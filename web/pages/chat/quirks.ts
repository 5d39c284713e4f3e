import { type Quirk, QUIRKS } from "../../../mock/model/quirks.ts";

/** The client always streams, and forces a call where a quirk needs that. The rest is up to the person. */
const ADVICE: Partial<Record<NonNullable<Quirk["needs"]>[number], string>> = {
  "parallel calls": 'Ask for two things at once, such as "Find municipalities named Yokohama and Matsudo".',
  "over 128 tools": "Serve a mock file with more than 128 tools.",
};

export function quirkIn(model: string): Quirk | undefined {
  return QUIRKS.find(({ name }) => model.endsWith(`:${name}`));
}

/** For a turn that passed: how to make its model's quirk show. */
export function quirkAdvice(model: string): string | undefined {
  const quirk = quirkIn(model);
  if (!quirk) return;
  const advice = quirk.needs?.map((need) => ADVICE[need]).find(Boolean);
  return `The quirk did not break this turn. ${advice ?? "Ask for something that needs a tool."}`;
}
