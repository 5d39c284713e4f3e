import type { ModelExchange } from "../../../../diagnosis/turns/exchanges.ts";
import type { TimedRow } from "../../../../diagnosis/turns/timed-row.ts";
import type { Turn } from "../../../../diagnosis/turns/turn.ts";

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

export function idOf(timed: TimedRow | ModelExchange): TurnId {
  const offset = "socket" in timed && timed.socket
    ? Math.round(timed.end - Date.parse(timed.row.at)) || 0
    : 0;
  return { position: timed.place.position, offset: Math.max(0, offset) };
}

/** The exchanges that belong to this turn and no other. The first is the one that it began with. */
export function timedRowsOf({ steps, strays, observation }: Turn): TimedRow[] {
  return [
    ...steps.flatMap((
      { tries, exchange, calls },
    ) => [...tries, exchange, ...calls.flatMap(({ sent }) => sent)]),
    ...strays,
    ...[...steps.flatMap(({ calls }) => calls.flatMap(({ sent }) => sent)), ...strays].flatMap(({ task }) =>
      task?.last ?? []
    ),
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
