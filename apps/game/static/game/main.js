// The server decides everything. This sends what the player does, and draws what comes back.
import { Connection } from "./connection.js";
import { $, bounce, write } from "./dom.js";
import { watchEntry } from "./entry.js";
import * as screens from "./screens.js";
import { Sound } from "./sound.js";

const REVEAL_MS = 10_000;
const RETRY_CLIP_MS = 2000;
const BARS = 14;
const VERDICTS = {
  repeated: (word) => `You have already said “${word}”.`,
  forbidden: (word) => `“${word}” is on your blacklist.`,
  blocked: (word) => `“${word}” is not allowed.`,
  "too many": () => "That is all the words you have for this round.",
};

const { socket, clips, resume } = $("game").dataset;
const unanswered = new Map(); // Guesses by id, sent again after a lost connection.
let state = null;
let greeting = "resume";
let lastGuessId = 0;
let deadline = 0;
let revealEndsAt = 0;
let isReadySent = false;

const sound = new Sound(draw);
const connection = new Connection(socket, {
  opened() {
    isReadySent = false;
    connection.send({ type: greeting });
    unanswered.forEach((guess) => connection.send(guess));
  },
  received(message) {
    if (message.type === "state") update(message);
    if (message.type === "refusal") goHome(message.reason);
  },
  lost: () => write($("notice"), "Reconnecting…"),
  superseded: () => goHome("Your game has moved to another tab. Press Play to bring it back."),
});

const clipUrl = () => `${clips}${state.game}/${state.round.serial}/`;
const secondsLeft = () => Math.max(deadline - performance.now(), 0) / 1000;

function goHome(notice = "") {
  state = null;
  sound.stop();
  write($("notice"), notice);
  screens.show("home");
}

function update(next) {
  const before = state?.game === next.game ? state : null;
  state = next;
  greeting = "resume";
  deadline = performance.now() + next.left_s * 1000;
  write($("notice"), "");
  if (next.ending === "left" && !next.rounds_played) return goHome();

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
  if (guess) screens.drawVerdict(VERDICTS[verdict]?.(guess.text) ?? "");
}

function celebrate(points) {
  screens.drawVerdict(`Match! +${points}`, true);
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
  write($("next"), revealSeconds > 0 ? `Next round (${revealSeconds})` : "Starting…");
  if (state?.phase !== "loading" || isReadySent || revealSeconds > 0 || !sound.has(clipUrl())) return;
  isReadySent = true;
  connection.send({ type: "ready", serial: state.round.serial });
}

function play() {
  greeting = "play";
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
    goHome("The game could not be reached. Reload the page to try again.");
  }
});
$("again").addEventListener("click", play);
$("pass").addEventListener("click", () => {
  connection.send({ type: "pass", serial: state.round.serial });
});
$("next").addEventListener("click", () => {
  revealEndsAt = 0;
  offerReady();
});
for (const button of document.querySelectorAll("[data-leave]")) {
  button.addEventListener("click", () => connection.send({ type: "leave" }));
}
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => sound.unlock(), true);

setInterval(offerReady, 250); // Unlike animation frames, this goes on in a hidden tab.
animate();
if (resume !== undefined) connection.open();
