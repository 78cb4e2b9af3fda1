// The category pads and the word field, made so that a phone's keyboard stays up.
import { $ } from "./dom.js";

const INPUT_METHOD_KEY = 229;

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
    // These keys belong to an input method: arrows choose a candidate, and Enter confirms it.
    // Safari ends the composition before it reports that Enter, and tells it only by its code.
    if (event.isComposing || event.keyCode === INPUT_METHOD_KEY) {
      if (event.key === "Enter" && !event.isComposing) event.preventDefault();
      return;
    }
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    pads.at((pads.findIndex((pad) => pad.checked) + step) % pads.length).checked = true;
    follow();
  });
  follow();
}
