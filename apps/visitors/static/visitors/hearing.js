// Tells the page what a visitor really hears, by two events that bubble up from the audio element:
//   trackstart  { trackId, placeId }                  Sound has begun. A pause, a seek or a lost connection does not repeat it.
//   trackend    { trackId, placeId, heardS, reason }  Once for each start: "ended", "changed", "failed" or "left".
export class Hearing {
  #audio;
  #ids = null;
  #hasStarted = false;
  #heardS = 0;
  #positionS = 0;

  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("playing", () => this.#start());
    audio.addEventListener("seeking", () => (this.#positionS = audio.currentTime));
    audio.addEventListener("timeupdate", () => this.#count());
    audio.addEventListener("ended", () => this.#end("ended"));
    addEventListener("pagehide", () => this.#end("left"));
  }

  /** Call it before the audio's source changes. A row that is not a track's causes no events. */
  turnTo(row) {
    this.#end(this.#audio.error ? "failed" : "changed");
    const trackId = Number(row?.dataset.track);
    this.#ids = trackId ? { trackId, placeId: Number(row.closest("[data-place]")?.dataset.place) || null } : null;
    this.#positionS = 0;
  }

  #start() {
    if (this.#hasStarted || !this.#ids) return;
    [this.#hasStarted, this.#heardS] = [true, 0];
    this.#tell("trackstart");
  }

  #count() {
    const { currentTime, seeking } = this.#audio;
    if (!seeking) this.#heardS += Math.max(currentTime - this.#positionS, 0);
    this.#positionS = currentTime;
  }

  #end(reason) {
    if (!this.#hasStarted) return;
    this.#count();
    this.#hasStarted = false;
    this.#tell("trackend", { heardS: Math.round(10 * this.#heardS) / 10, reason });
  }

  #tell(name, more) {
    this.#audio.dispatchEvent(new CustomEvent(name, { bubbles: true, detail: { ...this.#ids, ...more } }));
  }
}
