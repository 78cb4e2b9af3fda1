const code = document.querySelector("#embed-code");
const copy = document.querySelector("#copy");
const { form } = copy;

form.language.addEventListener("change", () => form.submit());
copy.addEventListener("click", async () => {
  const status = form.querySelector("[role=status]");
  code.select();
  try {
    await navigator.clipboard.writeText(code.value);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "It is selected: copy it with your keyboard."; // The clipboard needs HTTPS.
  }
});
