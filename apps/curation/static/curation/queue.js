// What the keyboard queues share. Their forms work without it.
const SEEK_S = 10;
const PLAYING = "review-is-playing";

export const form = document.querySelector("#review");
let isLeaving = false;

export const press = (action) => form.querySelector(`button[value=${action}]`)?.click();

// A browser may refuse to start by itself. The player's own button still works then.
export const play = (audio) => audio?.play().catch(() => {});

/** Act on these keys, and on those that play and seek the player that `currentAudio` returns. */
export function start(ownKeys, currentAudio) {
  const keys = {
    s: () => press("skip"),
    u: () => press("undo"),
    ...(currentAudio() && {
      " ": () => (currentAudio().paused ? play(currentAudio()) : currentAudio().pause()),
      arrowleft: () => (currentAudio().currentTime -= SEEK_S),
      arrowright: () => (currentAudio().currentTime += SEEK_S),
    }),
    ...ownKeys,
  };

  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const { target } = event;
    const isTyping = target.matches("textarea, select, input:not([type=radio])");
    const isItsOwn = !/^[a-z]$/.test(key) && target.matches("a, button, audio, input");
    if (!keys[key] || isTyping || isItsOwn || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // A key held down must not answer for what nobody has read.
    if (!isLeaving && (!event.repeat || key.startsWith("arrow"))) keys[key]();
  });

  form.addEventListener("submit", (event) => {
    if (isLeaving) event.preventDefault();
    isLeaving = true;
    if (currentAudio()?.paused === false) sessionStorage.setItem(PLAYING, "yes");
  });
  window.addEventListener("pageshow", () => (isLeaving = false));

  if (sessionStorage.getItem(PLAYING)) play(currentAudio());
  sessionStorage.removeItem(PLAYING);
}
