// The category pads and the word field, made so that a phone's keyboard stays up.
import { $ } from "./dom.js";

export function watchEntry(onWord) {
  const form = $("guess");
  const { word, category } = form.elements;
  const pads = [...category];

  function follow() {
    form.dataset.category = category.value;
    word.placeholder = `${pads.find((pad) => pad.checked).dataset.label}…`;
  }

  form.addEventListener("change", follow);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (word.value.trim()) onWord(category.value, word.value.trim());
    word.value = "";
    word.focus();
  });
  form.addEventListener("mousedown", (event) => event.target !== word && event.preventDefault());
  // A click with no pointer is an arrow key moving among the pads, which keep the focus.
  form.querySelector("fieldset").addEventListener("click", ({ detail }) => detail && word.focus());
  word.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    pads.at((pads.findIndex((pad) => pad.checked) + step) % pads.length).checked = true;
    follow();
  });
  follow();
}
