// Keeps each [data-live] region in step with the server, without interrupting a track that plays.
// A [data-show] button inside one points it at another address. A form that [data-updates] one is
// sent in place, so that what was typed elsewhere on the page is not lost.
const EVERY_MS = 1500;

for (const region of document.querySelectorAll("[data-live]")) {
  const home = region.dataset.live;
  let shown = null;

  async function refresh({ asked = false } = {}) {
    const address = region.dataset.live;
    const reply = await fetch(address, { redirect: "error" }).catch(() => null);
    if (!reply?.ok) return;
    const html = await reply.text();
    const playing = [...region.querySelectorAll("audio")].some((audio) => !audio.paused);
    if (address !== region.dataset.live || html === shown || (playing && !asked)) return;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.innerHTML = shown = html;
    if (focused) document.getElementById(focused)?.focus();
  }

  region.addEventListener("click", ({ target }) => {
    if (!target.dataset.show) return;
    region.dataset.live = target.dataset.show;
    refresh({ asked: true });
  });

  for (const form of document.querySelectorAll(`form[data-updates="${region.id}"]`)) {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const status = form.querySelector("[role=status]");
      const request = { method: "POST", body: new FormData(form, event.submitter), headers: { "X-Requested-With": "fetch" }, redirect: "error" };
      const reply = await fetch(form.action, request).catch(() => null);
      if (reply?.ok) status.innerHTML = await reply.text();
      else status.textContent = "That was not saved. Check the connection, and that you are still logged in.";
      region.dataset.live = home;
      refresh({ asked: true });
    });
  }

  (async function poll() {
    if (!document.hidden) await refresh();
    setTimeout(poll, EVERY_MS);
  })();
}
