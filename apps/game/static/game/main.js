// The server decides everything. This sends what the player does, and draws what comes back.
import { gettext, interpolate, language } from "../placemusic/i18n.js";
import { Connection } from "./connection.js";
import { $, bounce, number, write } from "./dom.js";
import { watchEntry } from "./entry.js";
import * as screens from "./screens.js";
import { Sound } from "./sound.js";

const REVEAL_MS = 10_000;
const RETRY_CLIP_MS = 2000;
const BARS = 14;
const VERDICTS = {
  repeated: gettext("You have already said “%(word)s”."),
  forbidden: gettext("“%(word)s” is on your blacklist."),
  blocked: gettext("“%(word)s” is not allowed."),
  "too many": gettext("That is all the words you have for this round."),
};

const { socket, clips, resume } = $("game").dataset;
const unanswered = new Map(); // Guesses by id, sent again after a lost connection.
let state = null;
let greeting = null; // What a new socket says first.
let lastGuessId = 0;
let deadline = 0;
let revealEndsAt = 0;
let isReadySent = false;

const sound = new Sound(draw);
const connection = new Connection(`${socket}?lang=${language}`, {
  opened() {
    isReadySent = false;
    if (greeting) connection.send({ type: greeting });
    unanswered.forEach((guess) => connection.send(guess));
  },
  received(message) {
    if (message.type === "state") update(message);
    if (message.type === "refusal") goHome(message.reason);
  },
  lost() {
    if (greeting) write($("notice"), gettext("Reconnecting…"));
  },
  superseded: () => goHome(gettext("Your game has moved to another tab. Press Play to bring it back.")),
});

const clipUrl = () => `${clips}${state.game}/${state.round.serial}/`;
const secondsLeft = () => Math.max(deadline - performance.now(), 0) / 1000;

/** Have a reload, or Back, return to this step. A new visit to the page starts afresh. */
function remember(type) {
  greeting = type;
  // Safari limits how often the history may be written.
  if (history.state?.[socket] !== type) history.replaceState({ ...history.state, [socket]: type }, "");
}

function goHome(notice = "") {
  state = null;
  remember(null);
  sound.stop();
  write($("notice"), notice);
  screens.show("home");
}

function update(next) {
  const hasNotBegun = next.ending === "left" && !next.rounds_played;
  // After a reload, the server may hear only now that the old page's socket has closed.
  if (hasNotBegun && greeting === "play") return play();
  const before = state?.game === next.game ? state : null;
  state = next;
  // The server frees the seat of someone who drops out of the lobby, so they ask for another.
  remember(next.phase === "waiting" ? "play" : "resume");
  if (next.phase === "over") greeting = null; // Or it would take over a game in another tab.
  deadline = performance.now() + next.left_s * 1000;
  write($("notice"), "");
  if (hasNotBegun) return goHome();

  if (next.round?.serial !== before?.round?.serial) {
    isReadySent = false;
    $("guess").elements.word.value = "";
    screens.drawVerdict("");
  }
  if (next.reveal?.number !== before?.reveal?.number) revealEndsAt = performance.now() + REVEAL_MS;
  if (next.reply) answer(next.reply);
  if (before && next.score > before.score) celebrate(next.score - before.score);
  draw();
}

function answer({ id, verdict }) {
  const guess = unanswered.get(id);
  unanswered.delete(id);
  if (guess) screens.drawVerdict(interpolate(VERDICTS[verdict] ?? "", { word: guess.text }));
}

function celebrate(points) {
  screens.drawVerdict(interpolate(gettext("Match! +%(points)s"), { points: number(points) }), true);
  bounce($("score"));
  sound.chime();
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(40);
}

function draw() {
  if (!state) return;
  if (state.round && sound.wants(clipUrl())) loadClip(clipUrl());
  $("unmute").hidden = !sound.isLocked;
  if (state.phase === "playing") {
    screens.drawRound(state, [...unanswered.values()]);
    sound.play(state.round_s - secondsLeft());
    return;
  }
  sound.stop();
  if (state.reveal || state.phase === "over") screens.drawResult(state);
  else screens.drawWaiting(state);
  offerReady();
}

async function loadClip(url) {
  try {
    await sound.load(url);
    draw();
  } catch {
    // Resuming has the server check the clip, and deal another if it was withdrawn.
    setTimeout(() => {
      sound.forget(url);
      if (state?.round) connection.send({ type: "resume" });
    }, RETRY_CLIP_MS);
  }
}

/** The clock starts only when both players have the clip, and have read the reveal. */
function offerReady() {
  const revealSeconds = state?.reveal ? Math.ceil((revealEndsAt - performance.now()) / 1000) : 0;
  const countdown = interpolate(gettext("Next round (%(seconds)s)"), { seconds: revealSeconds });
  write($("next"), revealSeconds > 0 ? countdown : gettext("Starting…"));
  if (state?.phase !== "loading" || isReadySent || revealSeconds > 0 || !sound.has(clipUrl())) return;
  isReadySent = true;
  connection.send({ type: "ready", serial: state.round.serial });
}

function play() {
  remember("play");
  unanswered.clear();
  screens.drawWaiting({ phase: "waiting" });
  connection.open();
}

function animate() {
  if (state?.phase === "playing") screens.drawClock(secondsLeft(), state.round_s, sound.levels(BARS));
  requestAnimationFrame(animate);
}

watchEntry((category, text) => {
  if (state?.phase !== "playing") return;
  const guess = { type: "guess", id: ++lastGuessId, serial: state.round.serial, category, text };
  unanswered.set(guess.id, guess);
  connection.send(guess);
  draw();
});

$("enrol").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    if (response.ok) play();
    else goHome((await response.json()).reason);
  } catch {
    goHome(gettext("The game could not be reached. Reload the page to try again."));
  }
});
$("again").addEventListener("click", play);
$("rename")?.addEventListener("click", () => remember(null));
$("pass").addEventListener("click", () => {
  connection.send({ type: "pass", serial: state.round.serial });
});
$("next").addEventListener("click", () => {
  revealEndsAt = 0;
  offerReady();
});
for (const button of document.querySelectorAll("[data-leave]")) {
  button.addEventListener("click", () => {
    remember("resume");
    connection.send({ type: "leave" });
  });
}
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => sound.unlock(), true);

setInterval(offerReady, 250); // Unlike animation frames, this goes on in a hidden tab.
animate();
greeting = history.state?.[socket] ?? (resume === undefined ? null : "resume");
if (greeting) {
  screens.show("waiting");
  connection.open();
}
