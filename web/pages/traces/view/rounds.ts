// A long turn, cut into its rounds.
import type { Step } from "../../../../diagnosis/turns/turn.ts";
import type { Message } from "../../../../wires/round.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import type { Hop } from "./hop.ts";

/** One request to the model, with its retries, and all that followed until the next. */
export interface TurnRound {
  /** From 1. */
  number: number;
  step: Step;
  hops: Hop[];
  /** The messages that the same agent's last request did not have. */
  added: Message[];
  /** How many messages of that request this one lacks. */
  removed: number;
  /** The characters of its request, where that has a body. */
  size?: number;
  tokens?: number;
  /** What was found in it. The verdict's cause is `bad`. */
  findings: Map<string, "bad" | "warn">;
}

/** `setup` is what came before the first request to the model. */
export function roundsOf(loaded: LoadedTurn, hops: Hop[]): { setup: Hop[]; rounds: TurnRound[] } {
  const { turn, sizes, findings } = loaded;
  const stepOpenedBy = new Map(turn.steps.map((step) => [(step.tries[0] ?? step.exchange).round, step]));
  const latest = new Map<Step["loop"], Message[]>();
  const setup: Hop[] = [];
  const rounds: TurnRound[] = [];
  for (const hop of hops) {
    const step = hop.round && stepOpenedBy.get(hop.round);
    if (step) {
      const { round: { messages, reply, continues }, place, socket } = step.exchange;
      rounds.push({
        number: rounds.length + 1,
        step,
        hops: [],
        ...changeOf(continues ? [] : latest.get(step.loop) ?? [], messages),
        size: socket ? undefined : sizes.get(place.position) || undefined,
        tokens: reply?.usage?.input || undefined,
        findings: new Map(),
      });
      latest.set(step.loop, messages);
    }
    (rounds.at(-1)?.hops ?? setup).push(hop);
  }
  const byRow = Map.groupBy(
    rounds.flatMap((round) => round.hops.map(({ place }) => ({ round, position: place.position }))),
    ({ position }) => position,
  );
  const cause = findings.find(({ coped }) => !coped);
  for (const finding of findings) {
    for (const { round } of finding.places.flatMap(({ position }) => byRow.get(position) ?? [])) {
      // A row of a socket holds many rounds.
      if (round.step.exchange.socket && finding.step && finding.step !== round.step) continue;
      if (round.findings.get(finding.id) !== "bad") {
        round.findings.set(finding.id, finding === cause ? "bad" : "warn");
      }
    }
  }
  return { setup, rounds };
}

export function isBroken({ findings }: TurnRound): boolean {
  return [...findings.values()].includes("bad");
}

function changeOf(before: Message[], now: Message[]): Pick<TurnRound, "added" | "removed"> {
  let same = 0;
  while (same < before.length && same < now.length && isSame(before[same]!, now[same]!)) same++;
  const earlier = Map.groupBy(before.slice(same), ({ text }) => text);
  const added = now.slice(same).filter((message) => {
    const twins = earlier.get(message.text) ?? [];
    const at = twins.findIndex((twin) => isSame(twin, message));
    return at === -1 || twins.splice(at, 1).length === 0;
  });
  return { added, removed: before.length - (now.length - added.length) };
}

function isSame(a: Message, b: Message): boolean {
  return a.role === b.role && a.callId === b.callId && a.text === b.text && a.media === b.media &&
    a.calls.length === b.calls.length &&
    a.calls.every((call, at) => call.name === b.calls[at]!.name && call.arguments === b.calls[at]!.arguments);
}
