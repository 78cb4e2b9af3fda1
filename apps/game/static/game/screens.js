// Drawing a snapshot of the game.
import { $, bounce, element, fill, number, write } from "./dom.js";

const SCREENS = ["home", "waiting", "round", "result"];
const PARTNERS = { human: "a person", replay: "a replay of an earlier player", bot: "a bot" };
const PARTNER_HEADINGS = { human: "Your partner", replay: "The replay", bot: "The bot" };
const ENDINGS = {
  "no match": "No match in that round.",
  left: "You left the game.",
  "partner left": "Your partner left.",
  "no partner": "Nobody else came. Try again in a while.",
  "no music": "There is no music to play just now.",
};

export function show(screen) {
  if (!$(screen).hidden) return;
  SCREENS.forEach((name) => ($(name).hidden = name !== screen));
  $("game").dataset.screen = screen;
  scrollTo(0, 0);
  $(screen).querySelector("[name=word], h1[tabindex]").focus({ preventScroll: true });
}

export function drawWaiting(state) {
  const isAlone = state.phase === "waiting";
  write($("waiting-title"), isAlone ? "Finding a partner…" : "Get ready…");
  write($("waiting-note"), state.round ? partnerLine(state.round.partner) : "");
  show("waiting");
}

export function drawRound({ round, score, blacklist, passes_left }, unanswered) {
  write($("round-number"), round.number);
  write($("score"), number(score));
  write($("partner"), partnerLine(round.partner));
  for (const pad of document.querySelectorAll(".pad")) {
    const count = round.partner.counts[pad.dataset.category] ?? 0;
    const shown = pad.querySelector("[data-count]");
    if (count > Number(shown.textContent)) bounce(shown.parentElement);
    write(shown, count);
    write(pad.querySelector("[data-worth]"), round.worth[pad.dataset.category]);
    pad.classList.toggle("heard", count > 0);
  }
  fill($("words"), [...round.words, ...unanswered].map(chip));
  $("blacklist-box").hidden = !blacklist;
  fill($("blacklist"), (blacklist ?? []).map(tally));
  write($("pass"), passLabel(round, passes_left));
  $("pass").disabled = round.wants_pass;
  $("pass").classList.toggle("primary", round.partner.wants_pass);
  show("round");
}

export function drawResult({ phase, ending, score, rounds_played, reveal, round }) {
  const isOver = phase === "over";
  const hasMatched = reveal?.outcome === "matched";
  const rounds = `${rounds_played} round${rounds_played === 1 ? "" : "s"}`;
  write($("result-title"), isOver ? "Game over" : hasMatched ? "Great minds!" : "Passed");
  write($("result-points"), isOver ? number(score) : `+${number(reveal.points)}`);
  write($("result-note"), isOver ? `${ENDINGS[ending]} You played ${rounds}.` : `Score ${number(score)}`);
  $("next").hidden = $("between-rounds").hidden = isOver;
  $("again").hidden = $("after-game").hidden = !isOver;
  $("next").disabled = Boolean(round?.is_ready);
  $("reveal").hidden = !reveal;
  if (reveal) {
    write($("reveal-title"), reveal.title);
    write($("reveal-attribution"), reveal.attribution);
    write($("reveal-partner"), PARTNER_HEADINGS[reveal.partner]);
    fill($("reveal-own"), reveal.words.map(chip));
    fill($("reveal-theirs"), reveal.partner_words.map(chip));
  }
  show("result");
}

export function drawClock(leftSeconds, roundSeconds, levels) {
  $("fuse").style.scale = `${leftSeconds / roundSeconds} 1`;
  write($("seconds"), Math.ceil(leftSeconds));
  $("round").classList.toggle("hurry", leftSeconds < roundSeconds / 5);
  levels.forEach((level, index) => {
    const bar = $("bars").children[index] ?? $("bars").appendChild(element("i", ""));
    bar.style.scale = `1 ${Math.max(level, 0.1)}`;
  });
}

export function drawVerdict(text, isGood = false) {
  write($("verdict"), text);
  $("verdict").classList.toggle("good", isGood);
}

function partnerLine({ kind, is_away, wants_pass, was_replaced }) {
  if (is_away) return "Your partner is reconnecting…";
  if (wants_pass) return "Your partner wants to move on.";
  return `${was_replaced ? "Your partner left. Now playing" : "Playing"} with ${PARTNERS[kind]}`;
}

function passLabel(round, passesLeft) {
  if (round.wants_pass) return "Waiting for your partner…";
  if (round.points) return "Next song";
  return passesLeft ? `Pass (${passesLeft} left)` : "Give up";
}

function chip({ category, text, points }) {
  const kind = points === undefined ? "unanswered" : points ? "matched" : "";
  const made = element("li", kind, element("small", "", category.replace("ellaneous", "."), " "));
  made.append(element("bdi", "", text));
  if (points) made.append(element("b", "", ` +${points}`));
  made.dataset.category = category;
  return made;
}

function tally({ text, times, forbidden }) {
  const count = element("small", "", ` ${times}/${$("blacklist").dataset.limit}`);
  return element("li", forbidden ? "forbidden" : "", element(forbidden ? "s" : "bdi", "", text), count);
}
