import type { Ask } from "../../../../trace/diagnosis/turns/asks.ts";
import type { Step } from "../../../../trace/diagnosis/turns/step.ts";
import type { Turn } from "../../../../trace/diagnosis/turns/turn.ts";

/** Names a turn by one of its rows, so that every instance over the same store finds it. */
export interface TurnId {
  position: number;
  /** A row of a socket can hold several turns. This is when in the row the turn's first round ended, in ms. */
  offset: number;
}

export function formatId({ position, offset }: TurnId): string {
  return offset ? `${position}-${offset}` : String(position);
}

export function parseId(text: string | undefined): TurnId | undefined {
  const [, position, offset = 0] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(text ?? "") ?? [];
  return position === undefined ? undefined : { position: Number(position), offset: Number(offset) };
}

export function byAge(a: TurnId, b: TurnId): number {
  return a.position - b.position || a.offset - b.offset;
}

export function idOf(step: Step | Ask): TurnId {
  const offset = "socket" in step && step.socket ? Math.round(step.end - Date.parse(step.row.at)) || 0 : 0;
  return { position: step.place.position, offset: Math.max(0, offset) };
}

/** The exchanges that belong to this turn and no other. The first is the one that it began with. */
export function stepsOf({ legs, strays, observation }: Turn): Step[] {
  return [
    ...legs.flatMap(({ tries, ask, calls }) => [...tries, ask, ...calls.flatMap(({ sent }) => sent)]),
    ...strays,
    ...observation ? [observation] : [],
  ];
}

/** The handshakes and listings that it relied on, and whatever went wrong with them. */
export function groundsOf({ servers }: Turn): number[] {
  return servers.flatMap(({ connection, listing, problem }) => [
    ...connection.places,
    ...connection.overcome.flatMap(({ places }) => places),
    ...listing?.places ?? [],
    ...problem?.places ?? [],
  ]).map(({ position }) => position);
}
