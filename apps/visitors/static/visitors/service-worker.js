// Serves the walks that saved-walks.js has stored. It is registered only while there is one, and stores nothing itself.
const PREFIX = "walk-";
const RECORD = "/saved-walk.json";
const PATIENCE_MS = 4000; // A weak signal may neither answer nor fail.
const DISTRUST_MS = 30_000;
const WALK = /^\/walks\/(?:[\w-]*-)?(\d+)\/$/;
const PLACE = /^\/places\/(?:[\w-]*-)?(\d+)\/$/; // Only the id counts: a sign outlives a renaming.
const HOME = /^\/(walks\/)?$/;

let failedAtMs = 0;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin || request.headers.has("Saving-Walk")) return;
  if (request.mode !== "navigate") {
    if (mayBeForAWalk(request)) event.respondWith(fileFor(request));
  } else if (WALK.test(pathname)) event.respondWith(walkPage(request, pathname));
  else if (PLACE.test(pathname)) event.respondWith(placeOrStop(request, pathname));
  else if (HOME.test(pathname)) event.respondWith(homeOrWalk(request));
});

// What a script imports has that script as its referrer.
const mayBeForAWalk = ({ referrer }) => !referrer.startsWith("http") || /^\/(walks|static)\//.test(new URL(referrer).pathname);
const hasExpired = ({ expiresAt }) => Date.parse(expiresAt) <= Date.now();
const savedIn = ({ id }, url) => caches.match(url, { cacheName: PREFIX + id });

async function records() {
  const names = (await caches.keys()).filter((name) => name.startsWith(PREFIX));
  const found = await Promise.all(names.map(async (cacheName) => (await caches.match(RECORD, { cacheName }))?.json()));
  return found.filter(Boolean);
}

/** Return the server's answer, or else `saved`. */
async function fetchOr(request, saved) {
  if (!saved) return fetch(request);
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetch(request).catch(() => null), patience]);
  if (response && response.status < 500) return response;
  failedAtMs = Date.now();
  return saved;
}

async function walkPage(request, pathname) {
  const record = (await records()).find(({ id }) => id === Number(WALK.exec(pathname)[1]));
  const response = await fetchOr(request, record && (await savedIn(record, record.source)));
  if (response.status === 404 && pathname === record?.url) await caches.delete(PREFIX + record.id);
  return response;
}

/** With no signal, a stop's sign leads to that stop of a saved walk. */
async function placeOrStop(request, pathname) {
  const id = Number(PLACE.exec(pathname)[1]);
  const record = (await records()).reverse().find(({ placeIds }) => placeIds.includes(id));
  return fetchOr(request, record && Response.redirect(`${record.url}#stop-${record.placeIds.indexOf(id) + 1}`));
}

/** With no signal, the home page leads to the newest saved walk. A slow answer is waited for, or the site would be out of reach. */
async function homeOrWalk(request) {
  const response = await fetch(request).catch(() => Response.error());
  const record = (response.type === "error" || response.status >= 500) && (await records()).at(-1);
  return record ? Response.redirect(record.url) : response;
}

async function fileFor(request) {
  const holders = (await records()).filter(({ files }) => files.some(({ url }) => new URL(url, location).href === request.url));
  if (holders.length) return audioFor(request, holders);
  const saved = await caches.match(request.url);
  // A saved page gets the scripts that were saved with it, and at once.
  return saved && Date.now() - failedAtMs < DISTRUST_MS ? saved : fetchOr(request, saved);
}

async function audioFor(request, holders) {
  for (const record of holders) {
    const saved = await savedIn(record, request.url);
    if (saved && !hasExpired(record)) return partOf(await saved.blob(), request.headers.get("Range"));
    if (saved) await (await caches.open(PREFIX + record.id)).delete(request.url);
  }
  // The player waits for a connection, but skips what is gone, and so reaches the tracks that are here.
  return fetch(request).catch(() => new Response(null, { status: 410 }));
}

/** Safari plays nothing that is not sent in the ranges that it asks for. */
function partOf(blob, range) {
  const { size, type } = blob;
  const headers = { "Content-Type": type, "Accept-Ranges": "bytes" };
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(range) ?? [];
  if (!from && !to) return new Response(blob, { headers: { ...headers, "Content-Length": size } });
  const first = from ? Number(from) : Math.max(size - to, 0);
  const last = from && to ? Math.min(to, size - 1) : size - 1;
  if (first > last) return new Response(null, { status: 416, headers: { "Content-Range": `bytes */${size}` } });
  const extent = { "Content-Length": last - first + 1, "Content-Range": `bytes ${first}-${last}/${size}` };
  return new Response(blob.slice(first, last + 1), { status: 206, headers: { ...headers, ...extent } });
}
