// Keeps up to date how much of this game is left to play.
const EVERY_MS = 2000;
const $ = (id) => document.getElementById(id);

setInterval(async () => {
  const reply = await fetch($("completion").dataset.url).catch(() => null);
  const completion = await reply?.json().catch(() => null);
  if (!completion) return;
  const text = completion.left ?? completion.reason;
  if ($("left").textContent !== text) $("left").textContent = text;
  $("continue").hidden = !(completion.is_done || completion.reason); // From a game that is over, too.
  $("give-up").hidden = !completion.can_be_skipped;
}, EVERY_MS);
