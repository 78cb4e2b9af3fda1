// Shows the progress of a large file's preview, and then the preview.
const EVERY_MS = 700;

while (true) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  const reply = await fetch(location.href, { redirect: "manual" }).catch(() => null);
  if (!reply) continue;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.getElementById("waiting");
  if (!fresh) break;
  document.getElementById("waiting").replaceChildren(...fresh.childNodes);
}
location.reload();
