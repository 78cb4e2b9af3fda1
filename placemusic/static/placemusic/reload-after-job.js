// Shows a job's progress, and then its result, unless a reload would lose what was typed meanwhile.
let wasEdited = false;
document.addEventListener("input", () => (wasEdited = true));
await import("../jobs/refresh.js");
if (!wasEdited) location.reload();
