// The waveform shows how far the player has come, and a click on it plays from there.
const panel = document.querySelector("#track-player");
const audio = panel.querySelector("audio");

audio.addEventListener("timeupdate", () => {
  panel.style.setProperty("--played", `${(100 * audio.currentTime) / audio.duration || 0}%`);
});

panel.addEventListener("click", ({ target, clientX }) => {
  const box = target.closest(".pm-waveform")?.getBoundingClientRect();
  if (!box) return;
  const seek = () => (audio.currentTime = ((clientX - box.left) / box.width) * audio.duration);
  audio.play().then(seek, () => {}); // The player itself shows that it cannot play.
});
