// One track at a time: starting a player pauses the others.
document.addEventListener(
  "play",
  ({ target }) => document.querySelectorAll("audio").forEach((other) => other !== target && other.pause()),
  true,
);
