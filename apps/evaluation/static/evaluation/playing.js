// Keeps up to date how much of this game is left to play.
const EVERY_MS = 2000;
const $ = (id) => document.getElementById(id);

setInterval(async () => {
  const reply = await fetch($("standing").dataset.url).catch(() => null);
  const standing = await reply?.json().catch(() => null);
  if (!standing) return;
  const text = standing.left ?? standing.reason;
  if ($("left").textContent !== text) $("left").textContent = text;
  $("continue").hidden = !standing.is_done;
  $("give-up").hidden = !standing.can_be_skipped;
}, EVERY_MS);
