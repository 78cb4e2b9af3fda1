// Confirming imports what the preview shows, so it waits while the columns say something else.
const layout = document.getElementById("layout");
const confirm = document.getElementById("confirm");

const differs = (field) =>
  field.options ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue;

function compare() {
  confirm.disabled = [...layout.querySelectorAll("select, [type=number]")].some(differs);
  document.getElementById("outdated").hidden = !confirm.disabled;
}

if (layout && confirm) {
  layout.addEventListener("input", compare);
  addEventListener("pageshow", compare); // Going back restores the choices without an event.
}
