// Counts the seconds of each track that were really played. Seeking past a stretch adds nothing.
import { gettext, interpolate } from "../placemusic/i18n.js";

const form = document.getElementById("step");
const reminder = document.getElementById("listen-first");

const tracks = [...form.querySelectorAll(".audio")].map((box) => {
  const audio = box.querySelector("audio");
  const field = box.querySelector("input");
  const note = box.querySelector(".heard");
  const requiredS = Number(box.dataset.requiredS);
  const beforeReloadS = Number(field.value) || Number(sessionStorage.getItem(audio.src));
  const leftS = () => Math.ceil(requiredS - Number(field.value));

  function count() {
    let playedS = beforeReloadS;
    for (let n = 0; n < audio.played.length; n++) playedS += audio.played.end(n) - audio.played.start(n);
    field.value = playedS.toFixed(1);
    sessionStorage.setItem(audio.src, field.value);
    if (!requiredS) return;
    const seconds = leftS();
    note.textContent = seconds > 0 ? interpolate(gettext("Listen for %(seconds)s more s"), { seconds }) : gettext("✓ Heard");
  }

  // So that no track is preferred for being louder. A player can only turn down.
  audio.volume = Math.min(10 ** (Number(box.dataset.gainDb) / 20), 1);
  audio.addEventListener("timeupdate", count);
  audio.addEventListener("error", () => {
    note.textContent = gettext("This track could not be played. Reload the page, or skip it.");
  });
  count();
  return { leftS };
});

form.addEventListener("submit", (event) => {
  if (event.submitter?.name === "skip" || tracks.every((track) => track.leftS() <= 0)) return;
  event.preventDefault();
  reminder.textContent = gettext("Please listen a little longer before you answer.");
});
form.addEventListener("play", () => (reminder.textContent = ""), true);
