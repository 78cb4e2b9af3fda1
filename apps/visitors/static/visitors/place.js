import { gettext } from "../placemusic/i18n.js";
import { Player, playableIn } from "./player.js";

const player = new Player(document.querySelector(".dock"));
const queue = playableIn(document);
const place = document.querySelector("h1").textContent;

document.querySelector(".hero .toggle")?.addEventListener("click", () => (player.row ? player.toggle() : player.play(queue, { place })));
for (const row of queue) player.listen(row, queue, { place });

// An answer is sent from the page, so that the music plays on.
async function sendVerdict(event) {
  event.preventDefault();
  const { target: form, submitter } = event;
  const status = form.querySelector("[role=status]");
  const body = new URLSearchParams([...new FormData(form), [submitter.name, submitter.value]]);
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
    status.textContent = (await response.json()).message;
    if (response.ok) for (const button of form.querySelectorAll("button")) button.setAttribute("aria-pressed", button === submitter);
  } catch {
    status.textContent = gettext("Your answer was not saved. Check your connection, reload the page and try again.");
  }
}

for (const form of document.querySelectorAll(".verdicts")) form.addEventListener("submit", sendVerdict);
