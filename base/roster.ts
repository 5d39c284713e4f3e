/** A member's place in a roster. */
export class Place<T> {
  previous: Place<T> = this;
  next: Place<T> = this;

  constructor(readonly member: T) {}

  /** Leaving twice does no harm. */
  leave(): void {
    this.previous.next = this.next;
    this.next.previous = this.previous;
    this.previous = this.next = this;
  }
}

/**
 * Short-lived members, oldest first. A `Set` would do, but one that every request joins and leaves keeps those
 * requests alive through its outgrown tables until a full collection, which doubles the cost of a call.
 */
export class Roster<T> {
  readonly #ends = new Place(undefined as T);

  join(member: T): Place<T> {
    const place = new Place(member);
    place.previous = this.#ends.previous;
    place.next = this.#ends;
    return place.previous.next = this.#ends.previous = place;
  }

  members(): T[] {
    const members: T[] = [];
    for (let place = this.#ends.next; place !== this.#ends; place = place.next) members.push(place.member);
    return members;
  }
}
