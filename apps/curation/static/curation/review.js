// The review queue's keys. The form works without them; with them, the last answer also saves.
const SEEK_S = 10;
const PLAYING = "review-is-playing";

const form = document.querySelector("#review");
const audio = form.querySelector("audio");
const questions = [...form.querySelectorAll(".pm-question")];
const answered = []; // In the order given, for undoing.
let current = 0;
let isLeaving = false;

const press = (action) => form.querySelector(`button[value=${action}]`)?.click();
const choice = (question) => question.querySelector(":checked");

function moveTo(index) {
  current = (index + questions.length) % questions.length;
  questions.forEach((question, i) => question.classList.toggle("is-current", i === current));
  questions[current]?.focus();
}

function goOn(question) {
  if (!answered.includes(question)) answered.push(question);
  const after = questions.indexOf(question) + 1;
  const open = [...questions.slice(after), ...questions].find((other) => !choice(other));
  if (open) moveTo(questions.indexOf(open));
  else press("save");
}

function say(verdict) {
  const question = questions[current];
  if (!question) return;
  question.querySelector(`[value=${verdict}]`).checked = true;
  goOn(question);
}

function acceptRest() {
  for (const question of questions) {
    if (!choice(question)) question.querySelector("[value=yes]").checked = true;
  }
  press("save");
}

function undo() {
  const question = answered.pop();
  if (!question) return press("undo");
  choice(question).checked = false;
  moveTo(questions.indexOf(question));
}

// A browser may refuse to start by itself. The player's own button still works then.
const play = () => audio.play().catch(() => {});

const keys = {
  y: () => say("yes"),
  n: () => say("no"),
  a: acceptRest,
  s: () => press("skip"),
  u: undo,
  enter: () => press("save"),
  arrowdown: () => moveTo(current + 1),
  arrowup: () => moveTo(current - 1),
  ...(audio && {
    " ": () => (audio.paused ? play() : audio.pause()),
    arrowleft: () => (audio.currentTime -= SEEK_S),
    arrowright: () => (audio.currentTime += SEEK_S),
  }),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const { target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=radio])");
  const isItsOwn = !/^[a-z]$/.test(key) && target.matches("a, button, audio, input");
  if (!keys[key] || isTyping || isItsOwn || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key held down must not answer for tags that nobody has read.
  if (!isLeaving && (!event.repeat || key.startsWith("arrow"))) keys[key]();
});

form.addEventListener("change", ({ target }) => goOn(target.closest(".pm-question")));
form.querySelector("#accept-rest")?.addEventListener("click", acceptRest);
form.addEventListener("submit", (event) => {
  if (isLeaving) event.preventDefault();
  isLeaving = true;
  if (audio && !audio.paused) sessionStorage.setItem(PLAYING, "yes");
});
window.addEventListener("pageshow", () => (isLeaving = false));

if (audio && sessionStorage.getItem(PLAYING)) play();
sessionStorage.removeItem(PLAYING);
moveTo(0);
