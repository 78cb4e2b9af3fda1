// The walks that a visitor has saved. Each is one cache, which service-worker.js reads. It holds the
// page, what the page loads, the audio, and a record of them: see apps/visitors/offline.py.
const PREFIX = "walk-";
const RECORD = "/saved-walk.json";
const VERSION = "Saved-Version";
// With this header a request passes the service worker by. Without cookies, a curator saves what any visitor would.
const fromServer = (url, { headers, signal } = {}) =>
  fetch(url, { headers: { "Saving-Walk": "1", ...headers }, credentials: "omit", cache: "no-cache", signal });
const LINKED = { css: /url\(["']?([^"')]+)/g, javascript: /(?:from|import) "(\.[^"]+)"/g };

export const canSave = "serviceWorker" in navigator && "caches" in window;
export const hasExpired = ({ expiresAt }) => Date.parse(expiresAt) <= Date.now();
export const bytesOf = (files) => files.reduce((sum, file) => sum + file.sizeBytes, 0);
export class GoneError extends Error {}

/** Return the records of the saved walks. `missing` has the audio that is not here yet. */
export async function savedWalks() {
  const names = (await caches.keys()).filter((name) => name.startsWith(PREFIX));
  const records = await Promise.all(names.map(async (cacheName) => (await caches.match(RECORD, { cacheName }))?.json()));
  return Promise.all(records.filter(Boolean).map(async (record) => ({ ...record, missing: await missingFrom(record) })));
}

/** Fetch a walk as it may be saved now. Throws a GoneError if it was unpublished or deleted. */
export async function fetchCopy({ source, language }) {
  const response = await fromServer(source, { headers: { "Accept-Language": language } });
  if (response.status === 404) throw new GoneError();
  const html = await checked(response).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  const record = { ...JSON.parse(page.getElementById("walk-record").textContent), language };
  return { record, page, html, policy: response.headers.get("Content-Security-Policy") };
}

/** Save a copy, or bring a saved one up to date. `onProgress` is given the bytes of audio that are here. */
export function save(copy, options = {}) {
  return alone(copy.record.id, async () => {
    await navigator.serviceWorker.register(copy.record.worker);
    await navigator.serviceWorker.ready;
    await store(copy, options);
  });
}

/** Apply today's rights to a saved walk, and return its new record. Without a connection, this throws. */
export async function renew(record, options = {}) {
  try {
    const copy = await fetchCopy(record);
    // One that has expired is not fetched again unasked: the visitor may be home by now.
    if (hasExpired(record)) throw new GoneError();
    await alone(record.id, async () => (await caches.has(PREFIX + record.id)) && store(copy, options));
    return copy.record;
  } catch (error) {
    if (!(error instanceof GoneError)) throw error;
    await remove(record.id);
    return null;
  }
}

export async function remove(id) {
  await alone(id, () => caches.delete(PREFIX + id));
  if (!(await savedWalks()).length) await (await navigator.serviceWorker.getRegistration())?.unregister();
}

const alone = (id, work) => navigator.locks.request(PREFIX + id, work); // Another tab may be at it too.

function checked(response) {
  if (!response.ok) throw new Error(`${response.url} gave ${response.status}`);
  return response;
}

async function missingFrom({ id, files }) {
  const saved = await Promise.all(files.map(({ url }) => caches.match(url, { cacheName: PREFIX + id })));
  return files.filter((file, index) => saved[index]?.headers.get(VERSION) !== file.version);
}

async function store({ record, page, html, policy }, { signal, onProgress, onPage }) {
  const cache = await caches.open(PREFIX + record.id);
  const wanted = new Set(record.files.map(({ url }) => new URL(url, location).href));
  // What was withdrawn goes first, whatever becomes of the rest.
  for (const request of await cache.keys()) {
    if (!wanted.has(request.url) && (await cache.match(request)).headers.has(VERSION)) await cache.delete(request);
  }
  if (html !== (await (await cache.match(record.source))?.text())) {
    for (const [url, blob] of await assetsOf(page, signal)) await cache.put(url, new Response(blob));
    const headers = { "Content-Type": "text/html; charset=utf-8", ...(policy && { "Content-Security-Policy": policy }) };
    await cache.put(RECORD, new Response(JSON.stringify(record)));
    await cache.put(record.source, new Response(html, { headers }));
  }
  onPage?.(record);

  const missing = await missingFrom(record);
  let bytes = bytesOf(record.files) - bytesOf(missing);
  for (const { url, version } of missing) {
    const response = await fromServer(url, { signal });
    if (response.status === 404) continue; // Withdrawn this minute: the next renewal leaves it out.
    const blob = await download(checked(response), (more) => ((bytes += more), onProgress?.(bytes)));
    await cache.put(url, new Response(blob, { headers: { "Content-Type": blob.type, [VERSION]: version } }));
  }
}

async function download(response, onChunk) {
  const [reader, chunks] = [response.body.getReader(), []];
  for (let read; !(read = await reader.read()).done; onChunk(read.value.length)) chunks.push(read.value);
  return new Blob(chunks, { type: response.headers.get("Content-Type") });
}

/** Fetch the page's own scripts, styles and images, and what those load. Map tiles are not among them. */
async function assetsOf(page, signal) {
  const found = new Map();
  async function follow(link, base) {
    const url = Object.assign(new URL(link, base), { hash: "" });
    if (url.origin !== location.origin || found.has(url.href)) return;
    found.set(url.href, null);
    const response = await fromServer(url, { signal });
    if (response.status === 404) return;
    const blob = await checked(response).blob();
    found.set(url.href, blob);
    const pattern = LINKED[blob.type.split(/[/;]/)[1]];
    if (pattern) await Promise.all([...(await blob.text()).matchAll(pattern)].map(([, next]) => follow(next, url)));
  }
  const elements = page.querySelectorAll("script[src], img[src], use[href], link[rel=stylesheet], link[rel=icon]");
  const links = [...elements].map((element) => element.getAttribute("src") ?? element.getAttribute("href"));
  await Promise.all(links.filter((link) => !link.startsWith("#")).map((link) => follow(link, location)));
  return [...found].filter(([, blob]) => blob);
}
