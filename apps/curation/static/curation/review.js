// The review queue's keys. The form works without them; with them, the last answer also saves.
import { form, press, start } from "./queue.js";

const questions = [...form.querySelectorAll(".pm-question")];
const answered = []; // In the order given, for undoing.
let current = 0;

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

form.addEventListener("change", ({ target }) => goOn(target.closest(".pm-question")));
form.querySelector("#accept-rest")?.addEventListener("click", acceptRest);

start(
  {
    y: () => say("yes"),
    n: () => say("no"),
    a: acceptRest,
    u: undo,
    enter: () => press("save"),
    arrowdown: () => moveTo(current + 1),
    arrowup: () => moveTo(current - 1),
  },
  () => form.querySelector("audio"),
);
moveTo(0);
