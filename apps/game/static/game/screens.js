// Drawing a snapshot of the game.
import { gettext, interpolate, ngettext } from "../placemusic/i18n.js";
import { $, bounce, element, fill, number, write } from "./dom.js";

const SCREENS = ["home", "waiting", "round", "result"];
const PARTNERS = {
  human: gettext("Playing with a person"),
  replay: gettext("Playing with a replay of an earlier player"),
  bot: gettext("Playing with a bot"),
};
const NEW_PARTNERS = {
  replay: gettext("Your partner left. Now playing with a replay of an earlier player"),
  bot: gettext("Your partner left. Now playing with a bot"),
};
const PARTNER_HEADINGS = { human: gettext("Your partner"), replay: gettext("The replay"), bot: gettext("The bot") };
const ENDINGS = {
  "no match": gettext("No match in that round."),
  left: gettext("You left the game."),
  "partner left": gettext("Your partner left."),
  "no partner": gettext("Nobody else came. Try again in a while."),
  "no music": gettext("There is no music to play just now."),
};
const VOCABULARY = new Map(Object.entries(JSON.parse($("vocabulary").textContent)));

export function show(screen) {
  if (!$(screen).hidden) return;
  SCREENS.forEach((name) => ($(name).hidden = name !== screen));
  $("game").dataset.screen = screen;
  if (screen === "home" || screen === "waiting") $("one-network").hidden = true;
  scrollTo(0, 0);
  $(screen).querySelector("[name=word], h1[tabindex]").focus({ preventScroll: true });
}

export function drawWaiting(state) {
  const isAlone = state.phase === "waiting";
  write($("waiting-title"), isAlone ? gettext("Finding a partner…") : gettext("Get ready…"));
  write($("waiting-note"), state.round ? partnerLine(state.round.partner) : "");
  show("waiting");
}

export function drawRound({ round, score, blacklist, passes_left }, unanswered) {
  write($("round-title"), interpolate(gettext("Round %(number)s"), round));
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
  $("one-network").hidden = !round.partner.shares_network;
  $("blacklist-box").hidden = !blacklist;
  fill($("blacklist"), (blacklist ?? []).map(translated).map(tally));
  write($("pass"), passLabel(round, passes_left));
  $("pass").disabled = round.wants_pass;
  $("pass").classList.toggle("primary", round.partner.wants_pass);
  show("round");
}

export function drawResult({ phase, ending, score, rounds_played, reveal, round }) {
  const isOver = phase === "over";
  const hasMatched = reveal?.outcome === "matched";
  const played = ngettext("You played %(count)s round.", "You played %(count)s rounds.", rounds_played);
  const note = isOver
    ? `${ENDINGS[ending]} ${interpolate(played, { count: rounds_played })}`
    : interpolate(gettext("Score %(score)s"), { score: number(score) });
  write($("result-title"), isOver ? gettext("Game over") : hasMatched ? gettext("Great minds!") : gettext("Passed"));
  write($("result-points"), isOver ? number(score) : `+${number(reveal.points)}`);
  write($("result-note"), note);
  $("next").hidden = $("between-rounds").hidden = isOver;
  $("again").hidden = $("after-game").hidden = !isOver;
  $("next").disabled = Boolean(round?.is_ready);
  $("reveal").hidden = !reveal;
  if (reveal) {
    const theirs = reveal.partner === "bot" ? reveal.partner_words.map(translated) : reveal.partner_words;
    write($("reveal-title"), reveal.title);
    write($("reveal-attribution"), reveal.attribution);
    write($("reveal-partner"), PARTNER_HEADINGS[reveal.partner]);
    fill($("reveal-own"), reveal.words.map(chip));
    fill($("reveal-theirs"), theirs.map(chip));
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
  if (is_away) return gettext("Your partner is reconnecting…");
  if (wants_pass) return gettext("Your partner wants to move on.");
  return (was_replaced ? NEW_PARTNERS : PARTNERS)[kind];
}

function passLabel(round, passesLeft) {
  if (round.wants_pass) return gettext("Waiting for your partner…");
  if (round.points) return gettext("Next song");
  return passesLeft ? interpolate(gettext("Pass (%(number)s left)"), { number: passesLeft }) : gettext("Give up");
}

/** Put a word into the player's language, unless it is a name. */
function translated(word) {
  const isName = word.category === "artist" || word.category === "title";
  return { ...word, text: (!isName && VOCABULARY.get(word.key)) || word.text };
}

function chip({ category, text, points }) {
  const kind = points === undefined ? "unanswered" : points ? "matched" : "";
  const { name } = document.querySelector(`.pad[data-category=${category}]`).dataset;
  const made = element("li", kind, element("small", "", name, " "));
  made.append(element("bdi", "", text));
  if (points) made.append(element("b", "", ` +${points}`));
  made.dataset.category = category;
  return made;
}

function tally({ text, times, forbidden }) {
  const count = element("small", "", ` ${times}/${$("blacklist").dataset.limit}`);
  return element("li", forbidden ? "forbidden" : "", element(forbidden ? "s" : "bdi", "", text), count);
}
