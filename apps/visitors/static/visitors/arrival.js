// Which stop of a walk a visitor has arrived at, from positions that are vague and that jump about.
export const VAGUEST_M = 100; // A vaguer position is passed over.
export const RADIUS_M = 30; // Around a stop. The position's own accuracy is added.
const EXPECTED_WAIT_MS = 3_000; // One stray position changes nothing.
const UNEXPECTED_WAIT_MS = 20_000; // Nor does a later stop that is only glimpsed on the way.

export class Arrivals {
  current = null;
  #visited = new Set();
  #overruled = new Set();
  #within = [];
  #candidate = null;
  #placeIds;
  #last;
  #isLoop;
  #endsAtFirst;

  /** `placeIds` are the stops'. A loop's route ends where it began, with or without a stop there. */
  constructor(placeIds, { isLoop = false } = {}) {
    this.#placeIds = placeIds;
    this.#last = placeIds.length - 1;
    this.#endsAtFirst = this.#last > 0 && placeIds[0] === placeIds[this.#last];
    this.#isLoop = isLoop || this.#endsAtFirst;
  }

  /** The stop to head for, or null at the end. A loop that was joined midway goes on round. */
  get next() {
    if (this.current === null) return 0;
    const [joinedAt] = this.#visited;
    const hasComeRound = this.#visited.has(this.#last) && (this.current === this.#last || (joinedAt > 0 && this.current <= joinedAt));
    if (!(this.#isLoop && hasComeRound)) return this.current < this.#last ? this.current + 1 : null;
    const next = this.current === this.#last ? Number(this.#endsAtFirst) : this.current + 1;
    return next < joinedAt && !this.#visited.has(next) ? next : null;
  }

  /** The stop whose way on leads to `next`: on such a loop, the last stop is the first. */
  get leaving() {
    return this.#endsAtFirst && this.current === this.#last && this.next !== null ? 0 : this.current;
  }

  toJSON() {
    return { current: this.current, visited: [...this.#visited], placeIds: this.#placeIds };
  }

  /** The walk may have lost or gained a stop meanwhile. If it lost the current one, an earlier one stands in. */
  restore({ current, visited, placeIds }) {
    const now = (stop) => Math.max(this.#placeIds.lastIndexOf(placeIds[stop], stop), this.#placeIds.indexOf(placeIds[stop]));
    const kept = (stops) => stops.map(now).filter((stop) => stop >= 0);
    [this.current, this.#visited] = [kept([...visited, current]).at(-1) ?? null, new Set(kept(visited))];
  }

  /**
   * Take the distances to the stops, from a position that still holds at `nowMs`.
   * Return the index of the stop that has just been arrived at, or null.
   */
  observe(distancesM, accuracyM, nowMs) {
    if (accuracyM > VAGUEST_M) return (this.#candidate = null);
    this.#within = [...distancesM.keys()].filter((stop) => distancesM[stop] <= RADIUS_M + accuracyM);
    this.#overruled = new Set(this.#within.filter((stop) => this.#overruled.has(stop)));

    const expected = this.#expectations(distancesM);
    const isPossible = (stop) =>
      (expected(stop) || !this.#visited.has(stop)) &&
      !this.#overruled.has(stop) &&
      // Stops may overlap, and a loop ends where it began: leave one only for a much nearer one.
      2 * distancesM[stop] < (distancesM[this.current] ?? Infinity);
    const [stop] = this.#within.filter(isPossible).sort((a, b) => expected(b) - expected(a) || distancesM[a] - distancesM[b]);
    if (stop === undefined) return (this.#candidate = null);

    if (this.#candidate?.stop !== stop) this.#candidate = { stop, sinceMs: nowMs };
    if (nowMs - this.#candidate.sinceMs < (expected(stop) ? EXPECTED_WAIT_MS : UNEXPECTED_WAIT_MS)) return null;
    this.#arrive(stop);
    return stop;
  }

  /** Did the last position that was good enough lie at this stop? */
  isAt(stop) {
    return this.#within.includes(stop);
  }

  /** "I am here" outranks the device, until that says the visitor has moved on. */
  insist(stop) {
    this.#arrive(stop);
    this.#overruled = new Set(this.#within);
  }

  /** A walk may be joined anywhere. Then the next stop is likeliest, and after it the first that was left out. */
  #expectations(distancesM) {
    if (this.current === null) return () => 1;
    const leftOut = distancesM.findIndex((_, stop) => !this.#visited.has(stop));
    return (stop) => (stop === this.next ? 2 : Number(stop === leftOut));
  }

  #arrive(stop) {
    [this.current, this.#candidate] = [stop, null];
    this.#visited.add(stop);
    if (this.#endsAtFirst && stop === this.#last) this.#visited.add(0);
  }
}
