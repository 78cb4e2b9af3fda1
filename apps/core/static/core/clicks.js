// A double click sends a form once. A second request would cut off the answer to the first.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, input");
  if (event.detail > 1 && button?.type === "submit" && button.form) event.preventDefault();
});
