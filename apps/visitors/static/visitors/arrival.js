// Which stop of a walk a visitor has arrived at, from positions that are vague and that jump about.
export const VAGUEST_M = 100; // A vaguer position is passed over.
const RADIUS_M = 30; // Around a stop. The position's own accuracy is added.
const EXPECTED_WAIT_MS = 3_000; // One stray position changes nothing.
const UNEXPECTED_WAIT_MS = 20_000; // Nor does a later stop that is only glimpsed on the way.

export class Arrivals {
  current = null;
  #visited = new Set();
  #overruled = new Set();
  #within = [];
  #candidate = null;

  /**
   * Take the distances to the stops, from a position that still holds at `nowMs`.
   * Return the index of the stop that has just been arrived at, or null.
   */
  observe(distancesM, accuracyM, nowMs) {
    if (accuracyM > VAGUEST_M) return (this.#candidate = null);
    this.#within = [...distancesM.keys()].filter((stop) => distancesM[stop] <= RADIUS_M + accuracyM);
    this.#overruled = new Set(this.#within.filter((stop) => this.#overruled.has(stop)));

    const expected = this.#expected(distancesM);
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

  /** A walk may be joined anywhere. Then come the next stop, and the first that was left out. */
  #expected(distancesM) {
    const leftOut = distancesM.findIndex((_, stop) => !this.#visited.has(stop));
    return (stop) => this.current === null || stop === this.current + 1 || stop === leftOut;
  }

  #arrive(stop) {
    [this.current, this.#candidate] = [stop, null];
    this.#visited.add(stop);
  }
}
