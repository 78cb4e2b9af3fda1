// Plays a walk's playlist straight through, from any of its tracks.
const playlist = document.getElementById("playlist");
const audio = playlist.querySelector("audio");
const cues = [...playlist.querySelectorAll("[data-audio]")];
let current;

function load(cue) {
  current?.removeAttribute("aria-current");
  current = cue;
  cue.setAttribute("aria-current", "true");
  audio.src = cue.dataset.audio;
  playlist.querySelector("[role=status]").textContent = cue.dataset.credit;
}

function play(cue) {
  if (!cue) return audio.pause();
  load(cue);
  audio.play().catch(() => {}); // Another track was chosen meanwhile, or the player shows its fault.
}

if (audio) {
  const next = () => play(cues[cues.indexOf(current) + 1]);
  cues.forEach((cue) => cue.addEventListener("click", () => play(cue)));
  audio.addEventListener("ended", next);
  audio.addEventListener("timeupdate", () => !audio.ended && audio.currentTime > Number(current.dataset.playS) && next());
  load(cues[0]);
}
