// Keeps the row or page of each unfinished job up to date.
const region = (progress) => progress.closest("tr, fieldset");

while (document.querySelector("[data-unfinished]")) {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const reply = await fetch(location.href).catch(() => null);
  if (!reply?.ok) continue;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const progress of document.querySelectorAll("[data-unfinished]")) {
    const fresh = page.getElementById(progress.id);
    if (fresh) region(progress).replaceWith(region(fresh));
    else progress.removeAttribute("data-unfinished");
  }
}
document.querySelector("[data-while-unfinished]")?.remove();
