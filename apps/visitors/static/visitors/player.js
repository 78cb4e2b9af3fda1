// Plays through a list of tracks. One audio element plays them all: a phone that has let it start
// on a tap lets it go on, and change track, without another.
import { Hearing } from "./hearing.js";

const RESTART_AFTER_S = 3;
const FADE_MS = 1200;
const FADE_STEPS = 12;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** Return the rows (see track_row.html) that can be played. */
export const playableIn = (element) => [...element.querySelectorAll(".track[data-audio]")];

export class Player {
  #dock;
  #audio;
  #hearing;
  #queue = [];
  #repeats = false;
  #after;
  #isHushed = false;
  #row;
  #failures = 0;
  #fade;
  #place = "";
  #headroomDb;

  constructor(dock) {
    this.#dock = dock;
    const audio = (this.#audio = this.#part("audio"));
    this.#hearing = new Hearing(audio);
    // A volume cannot pass 1, so the quietest track plays at 1 and the others below it.
    const gains = playableIn(document).map((row) => Number(row.dataset.gainDb));
    this.#headroomDb = Math.max(0, ...gains);

    for (const name of ["play", "pause", "emptied"]) audio.addEventListener(name, () => this.#showState());
    for (const name of ["timeupdate", "durationchange"]) audio.addEventListener(name, () => this.#showTime());
    audio.addEventListener("playing", () => this.#onPlaying());
    audio.addEventListener("ended", () => this.#fade || this.#onEnded());
    audio.addEventListener("error", () => this.#onError());

    this.#part(".toggle").addEventListener("click", () => this.toggle());
    this.#part(".next").addEventListener("click", () => this.#step(1));
    this.#part(".previous").addEventListener("click", () => this.#back());
    this.#part("input").addEventListener("input", ({ target }) => (audio.currentTime = target.valueAsNumber));
    const actions = {
      play: () => this.resume(),
      pause: () => audio.pause(),
      nexttrack: () => this.#step(1),
      previoustrack: () => this.#back(),
      seekto: ({ seekTime }) => (audio.currentTime = seekTime),
    };
    for (const [action, handler] of Object.entries(actions)) navigator.mediaSession?.setActionHandler(action, handler);
  }

  get row() {
    return this.#row;
  }

  /**
   * Play `queue` from `row`. Call it straight from a tap, the first time.
   * `after`, if given, chooses the row that follows one that has ended, or none.
   */
  play(queue, { row = queue[0], place, repeats = false, after }) {
    [this.#queue, this.#place, this.#repeats, this.#after, this.#failures] = [queue, place, repeats, after, 0];
    this.#load(row);
    this.resume();
  }

  /** Fade into another queue. A visitor who has paused finds it waiting, and still paused. */
  changeTo(queue, { place, repeats, after }) {
    [this.#queue, this.#place, this.#repeats, this.#after] = [queue, place, repeats, after];
    const hasStalled = this.#audio.ended || this.#audio.error || this.#isHushed;
    if (hasStalled) return this.play(queue, { place, repeats, after });
    if (queue[0] === this.#row && !this.#fade) return;
    if (this.#audio.paused) return this.#load(queue[0]);
    const [from, startedAt] = [this.#audio.volume, performance.now()];
    clearInterval(this.#fade);
    this.#fade = setInterval(() => {
      const left = 1 - (performance.now() - startedAt) / FADE_MS;
      if (left > 0) return (this.#audio.volume = from * left);
      const wasPaused = this.#audio.paused && !this.#audio.ended;
      this.#load(queue[0]);
      if (!wasPaused) this.resume();
    }, FADE_MS / FADE_STEPS);
  }

  /** Have a row's own button play `queue` from there, or pause it. */
  listen(row, queue, options) {
    row.querySelector(".round").addEventListener("click", () => (row === this.#row ? this.toggle() : this.play(queue, { ...options, row })));
  }

  toggle() {
    if (this.#audio.paused || this.#audio.error) this.resume();
    else this.pause();
  }

  pause() {
    this.#audio.pause();
  }

  /** Be silent until the next `changeTo`, which plays if it was playing, or with `thenPlay`. */
  hush({ thenPlay = false } = {}) {
    this.#isHushed ||= thenPlay || !this.#audio.paused;
    this.pause();
  }

  async resume() {
    this.#isHushed = false;
    if (this.#audio.error) this.#audio.load();
    try {
      await this.#audio.play();
    } catch ({ name }) {
      // A file that fails is met by #onError, and an abort only means that another track was chosen.
      if (name === "NotAllowedError") this.#say("Tap play to carry on: your browser is holding the music back.");
    }
  }

  #part(selector) {
    return this.#dock.querySelector(selector);
  }

  #load(row) {
    this.#fade = clearInterval(this.#fade);
    this.#row?.removeAttribute("aria-current");
    this.#row = row;
    row.setAttribute("aria-current", "true");
    const { audio, gainDb, title, musicians } = row.dataset;
    this.#hearing.turnTo(row);
    this.#audio.src = audio;
    this.#audio.volume = 10 ** ((gainDb - this.#headroomDb) / 20);
    this.#part(".title").textContent = title;
    this.#part(".musicians").textContent = musicians;
    this.#dock.hidden = false;
    this.#showState();
    this.#showTime();
    if (!navigator.mediaSession) return;
    const artwork = [...document.querySelectorAll(".hero > img")].map(({ src }) => ({ src }));
    navigator.mediaSession.metadata = new MediaMetadata({ title, artist: musicians, album: this.#place, artwork });
  }

  #step(by) {
    const index = this.#queue.indexOf(this.#row) + by;
    if (index >= this.#queue.length && !this.#repeats) return;
    this.#load(this.#queue[Math.max(index, 0) % this.#queue.length]);
    this.resume();
  }

  #back() {
    if (this.#audio.currentTime > RESTART_AFTER_S) this.#audio.currentTime = 0;
    else this.#step(-1);
  }

  #onEnded() {
    if (!this.#after) return this.#step(1);
    const row = this.#after(this.#row);
    if (!row) return;
    this.#load(row);
    this.resume();
  }

  #onPlaying() {
    if (!this.#failures) this.#say(""); // The news of a skipped track stays for one more.
    this.#failures = 0;
  }

  #onError() {
    const isLast = this.#row === this.#queue.at(-1) && !this.#repeats;
    if (++this.#failures < this.#queue.length && !isLast) {
      this.#say(`“${this.#row.dataset.title}” could not be played, and was skipped.`);
      return this.#step(1);
    }
    this.#failures = 0;
    this.#say("The music could not be loaded. Check your connection, then tap play.");
    this.#showState();
  }

  #say(text) {
    this.#part(".trouble").textContent = text;
  }

  #showState() {
    const isPlaying = !this.#audio.paused && !this.#audio.error;
    const own = this.#row?.querySelector(".round");
    for (const button of document.querySelectorAll(".toggle, .track > button")) {
      const pauses = isPlaying && (button === own || button.matches(".toggle"));
      button.toggleAttribute("data-playing", pauses);
      for (const verb of button.querySelectorAll("[data-verb]")) verb.textContent = pauses ? "Pause" : "Play";
    }
  }

  #showTime() {
    const { currentTime, duration } = this.#audio;
    const length = Number.isFinite(duration) ? duration : 0;
    const seek = Object.assign(this.#part("input"), { max: length, value: currentTime });
    seek.style.setProperty("--played", `${(100 * currentTime) / (length || 1)}%`);
    seek.setAttribute("aria-valuetext", `${clock(currentTime)} of ${clock(Math.round(length))}`);
    this.#part(".elapsed").textContent = clock(currentTime);
    this.#part(".duration").textContent = clock(Math.round(length));
  }
}
