// Reports scans and plays, without a cookie. Each has a random id by which the server counts it
// once, and waits on the phone until the server has it.
const PREFIX = "unsent count ";
const AT_ONCE = 100;
const TRY_AGAIN_AFTER_S = 30;

const { url, placeId, walkId } = document.querySelector("#counter").dataset;
const unsent = new Map();
const underWay = new Set();
let retry;

/** A browser may refuse storage, above all in a frame. Then events last as long as the page. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

function count(subject) {
  // `randomUUID` would need HTTPS.
  const id = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const event = { ...subject, at: Date.now() };
  unsent.set(id, event);
  withStorage((storage) => storage.setItem(PREFIX + id, JSON.stringify(event))); // A key each, so that tabs do not collide.
  send();
}

async function send() {
  const batch = [...unsent].filter(([id]) => !underWay.has(id)).slice(0, AT_ONCE);
  if (!batch.length) return;
  for (const [id] of batch) underWay.add(id);
  const body = JSON.stringify(batch.map(([id, { at, ...subject }]) => ({ id, ageS: Math.max(Math.round((Date.now() - at) / 1000), 0), ...subject })));
  const options = { method: "POST", body, headers: { "Content-Type": "application/json" }, credentials: "omit", keepalive: true };
  const response = await fetch(url, options).catch(() => null);
  for (const [id] of batch) underWay.delete(id);
  // A hotel's login page says 200, and what is malformed would never be taken.
  if (![204, 400].includes(response?.status)) {
    clearTimeout(retry);
    retry = setTimeout(send, 1000 * (Number(response?.headers.get("Retry-After")) || TRY_AGAIN_AFTER_S));
    return;
  }
  for (const [id] of batch) {
    unsent.delete(id);
    withStorage((storage) => storage.removeItem(PREFIX + id));
  }
  send();
}

/** A sign's code leads to `?scan`. That is taken off, so that a reload or a shared link is no scan. */
function countScan() {
  const address = new URL(location);
  if (!address.searchParams.has("scan") || !(placeId || walkId)) return;
  address.searchParams.delete("scan");
  history.replaceState(history.state, "", address);
  const followedLink = document.referrer.startsWith(`${location.origin}/`); // Such as to another language.
  if (!followedLink) count(placeId ? { placeId: Number(placeId) } : { walkId: Number(walkId) });
}

withStorage((storage) => {
  for (const [key, text] of Object.entries(storage)) if (key.startsWith(PREFIX)) unsent.set(key.slice(PREFIX.length), JSON.parse(text));
});
countScan();
send();
addEventListener("online", send);
document.addEventListener("trackstart", ({ detail: { trackId, placeId } }) => count({ trackId, placeId }));

// A song's own page has the browser's player.
for (const audio of document.querySelectorAll("audio[data-track]")) {
  const countNext = () => audio.addEventListener("playing", () => count({ trackId: Number(audio.dataset.track) }), { once: true });
  countNext();
  audio.addEventListener("ended", countNext);
}
