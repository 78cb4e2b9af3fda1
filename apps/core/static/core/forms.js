// A double click sends a form once. A second request would cut off the answer to the first.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, input");
  if (event.detail > 1 && button?.type === "submit" && button.form) event.preventDefault();
});

// Back loads a page anew. The browser would fill in what was typed on the earlier one, over what
// others have saved since, and tick whichever rows now stand where the ticked ones stood.
document.addEventListener("DOMContentLoaded", () => {
  for (const form of document.querySelectorAll("form[method=post]")) form.setAttribute("autocomplete", "off");
});
