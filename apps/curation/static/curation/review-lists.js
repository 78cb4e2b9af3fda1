// The keys of the queue of lists. Moving to a track plays it, and its end leads to the next.
import { form, play, press, start } from "./queue.js";

const BANNED_AT = "review-banned-at";

const tracks = [...form.querySelectorAll(".pm-track")];
let current = 0;

const audio = () => tracks[current]?.querySelector("audio");

function mark(index) {
  current = Math.max(0, Math.min(index, tracks.length - 1));
  tracks.forEach((track, i) => track.classList.toggle("is-current", i === current));
}

function moveTo(index) {
  mark(index);
  tracks[current]?.focus();
  play(audio());
}

tracks.forEach((track, index) => {
  const player = track.querySelector("audio");
  player.addEventListener("play", () => player.paused || mark(index));
  player.addEventListener("ended", () => index + 1 < tracks.length && moveTo(index + 1));
  track.querySelector("[name=ban]")?.addEventListener("click", () => sessionStorage.setItem(BANNED_AT, index));
});

// After a ban, go on from the track that took its place.
mark(Number(sessionStorage.getItem(BANNED_AT)));
sessionStorage.removeItem(BANNED_AT);
if (current) tracks[current].focus();

start(
  {
    a: () => press("approve"),
    b: () => tracks[current]?.querySelector("[name=ban]")?.click(),
    n: () => press("ordinary"),
    q: () => press("silence"),
    arrowdown: () => moveTo(current + 1),
    arrowup: () => moveTo(current - 1),
  },
  audio,
);
