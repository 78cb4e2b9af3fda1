// Plays through a list of tracks. One audio element plays them all: a phone that has let it start
// on a tap lets it go on, and change track, without another.
import { gettext, interpolate } from "../placemusic/i18n.js";
import { Hearing } from "./hearing.js";

const RESTART_AFTER_S = 3;
const FADE_MS = 1200;
const FADE_STEPS = 12;
const RETRY_AFTER_MS = 5000;
const MAX_RETRIES = 24; // Music that came back much later would startle.

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** Return the rows (see track_row.html and introduction.html) that can be played. */
export const playableIn = (element) => [...element.querySelectorAll("[data-audio]")];

/** An audio element gives one error for a lost connection, a missing file and a damaged one. */
async function causeOf({ src, error }) {
  const response = await fetch(src, { headers: { Range: "bytes=0-0" }, cache: "no-store" }).catch(() => null);
  if (!response || response.status >= 500 || response.status === 429) return "connection";
  if (!response.ok) return "gone";
  return error.code === error.MEDIA_ERR_NETWORK ? "connection" : "damage";
}

export class Player {
  #dock;
  #audio;
  #hearing;
  #queue = [];
  #after;
  #isHushed = false;
  #isWanted = false; // After an error, browsers differ on whether the element is paused.
  #row;
  #startS = 0;
  #failed = new Set();
  #isSuspect = false;
  #retries = 0;
  #retry;
  #fade;
  #place = "";
  #headroomDb;

  constructor(dock) {
    this.#dock = dock;
    const audio = (this.#audio = this.#part("audio"));
    this.#hearing = new Hearing(audio);
    // A volume cannot pass 1, so the quietest track plays at 1 and the others below it.
    const gains = playableIn(document).map((row) => Number(row.dataset.gainDb ?? 0));
    this.#headroomDb = Math.max(0, ...gains);

    for (const name of ["play", "pause", "emptied"]) audio.addEventListener(name, () => this.#showState());
    for (const name of ["timeupdate", "durationchange"]) audio.addEventListener(name, () => this.#showTime());
    audio.addEventListener("loadedmetadata", () => this.#seekToStart());
    audio.addEventListener("playing", () => this.#onPlaying());
    audio.addEventListener("ended", () => this.#fade || this.#onEnded());
    audio.addEventListener("error", () => this.#onError());

    this.#part(".toggle").addEventListener("click", () => this.toggle());
    this.#part(".next").addEventListener("click", () => this.#moveTo(this.#following(this.#row)));
    this.#part(".previous").addEventListener("click", () => this.#back());
    this.#part("input").addEventListener("input", ({ target }) => (audio.currentTime = target.valueAsNumber));
    const actions = {
      play: () => this.resume(),
      pause: () => this.pause(),
      nexttrack: () => this.#moveTo(this.#following(this.#row)),
      previoustrack: () => this.#back(),
      seekto: ({ seekTime }) => (audio.currentTime = seekTime),
    };
    for (const [action, handler] of Object.entries(actions)) navigator.mediaSession?.setActionHandler(action, handler);
  }

  get row() {
    return this.#row;
  }

  get isPlaying() {
    return !this.#audio.paused && !this.#audio.error;
  }

  get positionS() {
    return this.#startS || this.#audio.currentTime;
  }

  /**
   * Make `queue` ready at `row`, without a sound.
   * `after`, if given, chooses the row that follows another, or none for silence.
   */
  cue(queue, { row = queue[0], startS = 0, place, after }) {
    [this.#queue, this.#place, this.#after] = [queue, place, after];
    this.#failed.clear();
    this.#load(row, startS);
  }

  /** Cue and play. Call it straight from a tap, the first time. */
  play(queue, options) {
    this.cue(queue, options);
    this.resume();
  }

  /** Fade into another queue. A visitor who has paused finds it waiting, and still paused. */
  changeTo(queue, options) {
    if (this.#hasStalled()) return this.play(queue, options);
    [this.#queue, this.#place, this.#after] = [queue, options.place, options.after];
    const { row = queue[0] } = options;
    if (row === this.#row && !this.#fade) return;
    if (this.#audio.paused) return this.cue(queue, options);
    const [from, startedAt] = [this.#audio.volume, performance.now()];
    clearInterval(this.#fade);
    this.#fade = setInterval(() => {
      const left = 1 - (performance.now() - startedAt) / FADE_MS;
      if (left > 0) return (this.#audio.volume = from * left);
      const wasPaused = this.#audio.paused && !this.#audio.ended;
      this.cue(queue, options);
      if (!wasPaused) this.resume();
    }, FADE_MS / FADE_STEPS);
  }

  /** Have a row's own button play `queue` from there, or pause it. */
  listen(row, queue, options) {
    row.querySelector(".round").addEventListener("click", () => (row === this.#row ? this.toggle() : this.play(queue, { ...options, row })));
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.resume();
  }

  pause() {
    this.#isWanted = false;
    clearTimeout(this.#retry);
    this.#audio.pause();
  }

  /**
   * Put the music away, so that no button brings it back where it does not belong.
   * The next `changeTo` plays if this was playing, or with `thenPlay`.
   */
  hush({ thenPlay = false } = {}) {
    this.#isHushed = thenPlay || this.isPlaying || this.#hasStalled();
    this.#turnTo(undefined);
    this.#audio.removeAttribute("src");
    this.#audio.load(); // On a tap, this also earns an iPhone's leave to play later.
    this.#dock.hidden = true;
    if (navigator.mediaSession) navigator.mediaSession.metadata = null;
  }

  async resume() {
    if (!this.#row) return;
    [this.#isHushed, this.#isWanted] = [false, true];
    clearTimeout(this.#retry);
    if (this.#audio.error) this.#audio.load();
    try {
      await this.#audio.play();
    } catch ({ name }) {
      // A file that fails is met by #onError, and an abort only means that another track was chosen.
      if (name === "NotAllowedError") this.#say(gettext("Tap play to carry on: your browser is holding the music back."));
    }
  }

  #part(selector) {
    return this.#dock.querySelector(selector);
  }

  #hasStalled() {
    return this.#isHushed || this.#audio.ended || (this.#isWanted && Boolean(this.#audio.error));
  }

  #turnTo(row, startS = 0) {
    this.#fade = clearInterval(this.#fade);
    clearTimeout(this.#retry);
    this.#hearing.turnTo(startS ? undefined : row); // One that is taken up again has been told of.
    this.#row?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    [this.#row, this.#startS, this.#retries, this.#isSuspect] = [row, startS, 0, false];
  }

  #load(row, startS) {
    this.#turnTo(row, startS);
    this.#isHushed = false;
    row.querySelector("details")?.setAttribute("open", ""); // An introduction's text.
    const { audio, gainDb = 0, title, musicians = "" } = row.dataset;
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

  #seekToStart() {
    if (this.#startS) this.#audio.currentTime = this.#startS;
    this.#startS = 0;
  }

  #following(row) {
    return this.#after ? this.#after(row) : this.#queue[this.#queue.indexOf(row) + 1];
  }

  #moveTo(row) {
    if (!row || !this.#row) return;
    this.#load(row);
    this.resume();
  }

  #back() {
    if (this.#audio.currentTime > RESTART_AFTER_S) this.#audio.currentTime = 0;
    else this.#moveTo(this.#queue[Math.max(this.#queue.indexOf(this.#row) - 1, 0)]);
  }

  #onEnded() {
    const row = this.#following(this.#row);
    if (row) this.#moveTo(row);
    else if (this.#after) this.hush({ thenPlay: true });
  }

  #onPlaying() {
    if (!this.#failed.size) this.#say(""); // The news of a skipped track stays for one more.
    this.#failed.clear();
    this.#retries = 0;
  }

  async #onError() {
    const { error } = this.#audio;
    if (!error) return;
    this.#startS = this.positionS;
    this.#showState();
    const cause = await causeOf(this.#audio);
    if (error !== this.#audio.error || !this.#isWanted) return; // The visitor has moved on, or paused.
    if (cause === "connection") return this.#waitForConnection();
    // A signal that came back just before the check looks like damage, the first time.
    if (cause === "damage" && !this.#isSuspect) {
      this.#isSuspect = true;
      return this.resume();
    }
    const text = cause === "gone" ? gettext("“%(title)s” is no longer available.") : gettext("“%(title)s” could not be played.");
    this.#say(interpolate(text, this.#row.dataset));
    const row = this.#following(this.#row);
    if (!this.#failed.add(this.#row).has(row)) this.#moveTo(row);
  }

  /** The next track would fail too, so this one keeps its turn. */
  #waitForConnection() {
    this.#say(gettext("The music could not be loaded. Check your connection, then tap play."));
    this.#failed.clear();
    this.#isSuspect = false;
    if (this.#retries++ < MAX_RETRIES) this.#retry = setTimeout(() => this.resume(), RETRY_AFTER_MS);
  }

  #say(text) {
    this.#part(".trouble").textContent = text;
  }

  #showState() {
    const own = this.#row?.querySelector(".round");
    for (const button of document.querySelectorAll(".toggle, [data-audio] > button")) {
      button.toggleAttribute("data-playing", this.isPlaying && (button === own || button.matches(".toggle")));
    }
  }

  #showTime() {
    const { currentTime, duration } = this.#audio;
    const length = Number.isFinite(duration) ? duration : 0;
    const seek = Object.assign(this.#part("input"), { max: length, value: currentTime });
    seek.style.setProperty("--played", `${(100 * currentTime) / (length || 1)}%`);
    const times = { elapsed: clock(currentTime), length: clock(Math.round(length)) };
    seek.setAttribute("aria-valuetext", interpolate(gettext("%(elapsed)s of %(length)s"), times));
    this.#part(".elapsed").textContent = times.elapsed;
    this.#part(".duration").textContent = times.length;
  }
}
