import { reasonOf } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import type { JsonObject } from "../../base/json.ts";
import { sleep } from "../../base/sleep.ts";
import { clip } from "../../base/text.ts";
import { type IncomingRequest, JSON_HEADERS } from "../../mcp/http/incoming-request.ts";
import type { State } from "../../store/store.ts";
import type { Mock } from "../server/mock.ts";
import { digestOf, madeUpAnswer } from "./make-up.ts";
import { JudgeRefusal, type JudgeRequest, type Limits, readJudgeRequest } from "./request.ts";
import { dueEntries, type ScriptedAnswer, scriptedAnswer } from "./script.ts";

export interface JudgeSettings extends Limits {
  state: State;
  mock?: Mock;
}

const MIDDLE_BOX = {
  type: "box",
  box: { top: 0.25, bottom: 0.75, left: 0.25, right: 0.75 },
  confidence: null,
};
const CHARACTERS_PER_TOKEN = 4;

/** The mock of `POST /v1/systemone`. It never rejects. */
export async function serveJudge(incoming: IncomingRequest, settings: JudgeSettings): Promise<void> {
  const notes: JsonObject = { backend: "mock" };
  incoming.exchange.handled = [{ request: {}, notes }];
  const headers = { ...JSON_HEADERS, "x-typesafe-request-id": mintId("req_") };
  const gone = new AbortController();
  incoming.onGone = () => gone.abort();
  try {
    const request = await readJudgeRequest(incoming, settings);
    notes.model = clip(request.model, 200);
    const due = await dueEntries(settings.mock?.judge ?? [], request, settings.state, incoming.scope);
    const faults = due.filter(({ fault }) => fault !== undefined);
    const damage = faults.find(({ fault }) => fault !== "delay" && fault !== "missingAnswer");
    notes.fault = (damage ?? faults[0])?.fault;
    for (const { fault, ms = 1000 } of faults) if (fault === "delay") await sleep(ms, gone.signal);
    if (damage?.fault === "hang") await sleep(Infinity, gone.signal);
    if (damage?.fault === "httpStatus") throw plantedRefusal(damage);

    const answers = answersTo(request, due, notes);
    const usage = {
      input_tokens: Math.ceil(incoming.exchange.request.body!.length / CHARACTERS_PER_TOKEN),
      output_tokens: Math.ceil(JSON.stringify(answers).length / CHARACTERS_PER_TOKEN),
    };
    const body = JSON.stringify({ model: request.model, answers, usage });
    const sent = damage ? body.slice(0, body.length >> 1) : body;
    if (damage?.fault !== "droppedStream") return await incoming.reply(200, headers, sent);
    incoming.open(headers);
    await incoming.break(sent);
  } catch (thrown) {
    if (gone.signal.aborted) return await incoming.record();
    const error = thrown instanceof JudgeRefusal
      ? thrown
      : new JudgeRefusal(500, `The mock judge failed: ${reasonOf(thrown)}`);
    const body = JSON.stringify({ error: { message: error.message } });
    await incoming.reply(error.status, { ...headers, ...error.headers }, body);
  }
}

function answersTo({ state, questions }: JudgeRequest, due: ScriptedAnswer[], notes: JsonObject): JsonObject {
  const stateDigest = digestOf(state);
  return Object.fromEntries(
    Object.entries(questions).flatMap(([name, question]) => {
      const own = due.filter((entry) => (entry.question ?? name) === name);
      if (own.some(({ fault }) => fault === "missingAnswer")) return [];
      const entry = own.find(({ fault }) => fault === undefined);
      notes.rule ??= entry?.source;
      if (question.type === "box") return [[name, entry ? entry.answer ?? entry.raw : MIDDLE_BOX]];
      return [[name, entry ? scriptedAnswer(entry, name, question) : madeUpAnswer(stateDigest, question)]];
    }),
  );
}

function plantedRefusal({ status = 503, message, retryAfter, source }: ScriptedAnswer): JudgeRefusal {
  const headers: Record<string, string> = retryAfter === undefined ? {} : { "retry-after": `${retryAfter}` };
  return new JudgeRefusal(status, message ?? `A fault planted at ${source}.`, headers);
}
