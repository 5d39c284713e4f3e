import { type Stage, type StageResult, STAGES } from "./diagnosis.ts";
import type { Examination } from "./examine.ts";
import type { Place } from "./finding.ts";
import type { Turn } from "./turns/turn.ts";
import { isDirect } from "./checks/direct-call.ts";
import { endsOnOutput } from "./turns/answers.ts";

export interface Shown {
  status: Exclude<StageResult["status"], "broken">;
  places: Place[];
}

/** For each stage, the rows that show it to hold, were nothing broken. */
export function evidenceOf(
  turn: Turn,
  { trackedCalls, unseen }: Examination,
): Record<Stage, Shown> {
  const { steps, servers, strays, observation, hosted = [] } = turn;
  const [first, last] = [steps[0], steps.at(-1)];
  const calls = [...trackedCalls, ...hosted];
  const sent = [
    ...strays,
    ...trackedCalls.flatMap(({ call }) => call.sent),
    ...hosted.flatMap(({ sent }) => sent ?? []),
  ]
    .map(({ place }) => place);
  const asked = calls.map(({ step }) => step.exchange.place);
  // The reply itself shows what became of the provider's own listings and calls.
  const inReply = hosted.filter(({ kind }) => kind === "call").map(({ step }) => step.exchange.place);
  const listedInReply = steps.flatMap(({ exchange: { round, place } }) =>
    round.reply?.hosted?.some(({ kind }) => kind === "list" || kind === "call") ? [place] : []
  );
  // No follow-up is due for the calls beside the answer.
  const answered = endsOnOutput(turn) ? [last!.exchange.place] : [];
  const followed = [...trackedCalls.flatMap(({ next }) => next?.exchange.place ?? answered), ...inReply];
  const replied = first?.exchange.round.reply !== undefined || trackedCalls.length > 0;
  const seen = (places: Place[] | false | undefined): Shown =>
    places && places.length > 0 ? { status: "ok", places } : { status: "not_observed", places: [] };
  const ofCalls = (stage: Stage, places: Place[]): Shown => {
    if (replied && calls.length === 0 && !first!.exchange.blind) {
      return { status: "not_reached", places: [] };
    }
    return seen(!unseen.has(stage) && places);
  };
  const handshakes = servers.flatMap(({ connection }) => connection.places);
  const shown: Record<Stage, Shown> = {
    connect: seen([...handshakes, ...listedInReply]),
    list: seen([...servers.flatMap(({ listing }) => listing?.places ?? []), ...listedInReply]),
    offer: seen(
      first &&
        (steps.some(({ tools }) => tools.length > 0) || calls.length > 0 ||
          !!first.exchange.round.hostedServers) &&
        [first.exchange.place],
    ),
    choose: seen(replied && [first!.exchange.place]),
    emit: ofCalls("emit", asked),
    arguments: ofCalls("arguments", asked),
    // A client's own tool shows only in the follow-up.
    dispatch: ofCalls("dispatch", sent.length > 0 ? sent : followed),
    execute: ofCalls("execute", sent.length > 0 ? sent : followed),
    deliver: ofCalls("deliver", followed),
    answer: seen(
      last && !unseen.has("answer") && [last.exchange.place, ...observation ? [observation.place] : []],
    ),
  };
  if (!isDirect(turn)) return shown;
  shown.arguments = seen(sent);
  for (const stage of STAGES) {
    if (shown[stage].status === "not_observed") shown[stage] = { status: "not_reached", places: [] };
  }
  return shown;
}
