// Follows a visitor along a walk. Their position is compared with the stops here, and sent nowhere.
import { gettext, interpolate } from "../placemusic/i18n.js";
import { read, roundMarker } from "../placemusic/maps.js";
import { Arrivals, RADIUS_M, VAGUEST_M } from "./arrival.js";
import { Player, playableIn } from "./player.js";
import { INSECURE, dotOn, explain, openPageMap } from "./position.js";

const BY_HAND = gettext("Tap “I am here” at each stop.");
const LOOK_EVERY_MS = 1000;
const LOOP_GAP_M = 50; // A route whose ends are this near is a loop.
const REMEMBERED_FOR_MS = 12 * 3600 * 1000;

const shape = read("walk-shape");
const memoryKey = `walk ${shape.id}`;
const start = document.getElementById("start");
const dock = document.querySelector(".dock");
const player = new Player(dock);
const isLoop = shape.hasRoute && L.latLng(shape.line[0]).distanceTo(shape.line.at(-1)) < LOOP_GAP_M;
const arrivals = new Arrivals(shape.placeIds, { isLoop });
const map = openPageMap();
const showDot = dotOn(map);
let introduced = new Set();
let watch, position, tappedAt, wakeLock, hasEnded;

L.polyline(shape.line, { className: "route", interactive: false, weight: 4 }).addTo(map);
map.fitBounds([...shape.line, ...shape.stops], { maxZoom: 17, padding: [40, 40], animate: false });

const rowsOf = (parent, part) => [...parent.querySelectorAll(part)].flatMap(playableIn);
const approach = rowsOf(document, ".approach");
let before = approach;
const stops = [...document.querySelectorAll(".stop")].map((element, index) => {
  const name = element.querySelector("h3").textContent;
  const title = interpolate(gettext("Stop %(number)s: %(name)s"), { number: index + 1, name });
  const marker = roundMarker(shape.stops[index], { title, text: index + 1, open: () => element.scrollIntoView() });
  // A loop's last marker must not hide its first.
  marker.setZIndexOffset(-index).addTo(map);
  const [visit, onward] = [rowsOf(element, ".visit"), rowsOf(element, ".onward")];
  // In a short visit no track starts: the last one of the way there runs on.
  const keepsSilence = "keepsSilence" in element.dataset;
  const own = visit.length || keepsSilence ? visit : before.slice(-1);
  before = onward;
  const introduction = element.querySelector(".introduction");
  const partingM = Number(element.dataset.partingM);
  return { element, name, marker, introduction, own, onward, keepsSilence, partingM, barsOnward: "barsOnward" in element.dataset };
});

const inTurn = (rows, row) => rows[(rows.indexOf(row) + 1) % rows.length];
const leavingOf = (index) => (index === arrivals.current ? arrivals.leaving : index);
const onwardOf = (index) => stops[leavingOf(index)].onward;
const here = () => L.latLng(position.latitude, position.longitude);
const hasFix = () => position?.accuracy <= VAGUEST_M;
const isAt = (index) => arrivals.isAt(index) || (index === arrivals.current && tappedAt?.distanceTo(here()) <= RADIUS_M + position.accuracy);

// The way on has the next stop's music, which may clash with this one's, or be banned here. So each
// keeps to its own: a stop's repeats while the visitor stays, and the way's until they arrive.
function music(index) {
  const { name, introduction, own } = stops[index];
  const onward = onwardOf(index);
  const after = (row) => {
    if (onward.includes(row)) return inTurn(onward, row);
    return own[own.indexOf(row) + 1] ?? (stays(index) ? own : onward)[0];
  };
  return { queue: [introduction, ...own, ...onward].filter(Boolean), place: name, after };
}

/** What plays until the visitor arrives somewhere. A first stop's introduction comes before its music. */
function opening() {
  const [{ name, introduction, own }] = stops;
  const queue = [...new Set([...approach, ...(introduction ? [] : own)])];
  return { queue, place: name, after: (row) => inTurn(queue, row) };
}

/**
 * Without a position, as inside a church, a visit is taken to last as long as its music. It lasts until
 * they tap to walk on if it has none, or if the way's music must not be heard there.
 */
function stays(index) {
  const [{ own }, { partingM, barsOnward }] = [stops[index], stops[leavingOf(index)]];
  const hasOnward = onwardOf(index).length > 0;
  const next = stops[index === arrivals.current ? arrivals.next : index + 1];
  if (!next && !(hasOnward && hasFix())) return true; // A last stop's grounds may be wide.
  if (!hasFix()) return !own.length || (hasOnward ? barsOnward || partingM > 0 : !next.keepsSilence);
  return isAt(index) || (hasOnward && here().distanceTo(shape.stops[index]) < partingM);
}

/** Begin with the stop's introduction, the first time, and otherwise with its own music, if it has any. */
function enter(index, { byTap = false } = {}) {
  const { element, introduction, own, keepsSilence } = stops[index];
  const speaks = introduction && !introduced.has(introduction.dataset.audio);
  const row = speaks ? introduction : own[0];
  if (!row || keepsSilence) player.hush({ thenPlay: byTap });
  if (row) playFrom(row, music(index), byTap);
  if (speaks) {
    introduced.add(introduction.dataset.audio);
    element.scrollIntoView();
  }
}

function playFrom(row, { queue, ...options }, byTap) {
  if (byTap) player.play(queue, { ...options, row });
  else player.changeTo(queue, { ...options, row });
}

function walkOn({ byTap = false } = {}) {
  const [row] = onwardOf(arrivals.current);
  if (row) playFrom(row, music(arrivals.current), byTap);
}

function say(text) {
  for (const status of document.querySelectorAll("#walk-status, .dock .progress")) {
    if (status.textContent !== text) status.textContent = text; // Or a screen reader says it again.
  }
}

function sayWhere() {
  const { current, next } = arrivals;
  const values = { number: current + 1, count: stops.length, name: stops[current ?? 0].name, next: stops[next]?.name };
  if (current === null) say(interpolate(gettext("Head for the first stop: %(name)s."), values));
  else if (next === null) say(interpolate(gettext("Stop %(number)s of %(count)s: %(name)s. This is the last."), values));
  else say(interpolate(gettext("Stop %(number)s of %(count)s: %(name)s. Next: %(next)s."), values));
}

function mark() {
  stops.forEach(({ element, marker }, index) => {
    const [isCurrent, onward] = [index === arrivals.current, onwardOf(index)];
    if (isCurrent) element.setAttribute("aria-current", "step");
    else element.removeAttribute("aria-current");
    element.querySelector(".walk-on").hidden = !isCurrent || !onward.length || onward.includes(player.row);
    marker.getElement().classList.toggle("is-current", isCurrent);
  });
}

function onArrival(options) {
  hasEnded = false;
  enter(arrivals.current, options);
  mark();
  sayWhere();
}

// A device that stands still reports nothing new, so its last position is looked at again.
function look() {
  if (!position) return;
  const distancesM = shape.stops.map((point) => here().distanceTo(point));
  if (arrivals.observe(distancesM, position.accuracy, Date.now()) !== null) {
    tappedAt = undefined;
    onArrival();
  } else if (hasFix()) keepUp(arrivals.current);
}

// A stop's silence does not wait for the arrival to be sure, and holds for one who passes it again.
function keepUp(current) {
  if (!isAt(current) && stops.some((stop, index) => stop.keepsSilence && isAt(index))) {
    if (player.row?.dataset.track) player.hush();
  } else if (current !== null && !player.row) {
    if (!stays(current)) walkOn();
    else if (stops[current].own.length) enter(current);
  }
}

function onPosition({ coords }) {
  position = coords;
  showDot(coords);
  if (hasFix()) sayWhere();
  else say(`${gettext("Your position is too vague to follow.")} ${BY_HAND}`);
  look();
}

function onError(error) {
  position = null;
  say(`${explain(error)} ${BY_HAND}`);
}

// A phone tells a page nothing of its position while the screen is off.
async function keepAwake() {
  if (watch && !document.hidden) wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

function follow() {
  hasEnded = false;
  start.lastElementChild.textContent = gettext("End the walk");
  sayWhere();
  if (!isSecureContext) {
    watch = {};
    return say(`${INSECURE} ${BY_HAND}`);
  }
  const id = navigator.geolocation.watchPosition(onPosition, onError, { enableHighAccuracy: true });
  watch = { id, timer: setInterval(look, LOOK_EVERY_MS) };
  keepAwake();
}

// The music starts on this tap, before any position: a phone would refuse to start it later.
function begin() {
  const { queue, ...options } = opening();
  if (player.row) player.resume();
  else if (arrivals.current === null && queue.length) player.play(queue, options);
  else player.hush({ thenPlay: true });
  follow();
}

function end() {
  navigator.geolocation?.clearWatch(watch.id);
  clearInterval(watch.timer);
  wakeLock?.release();
  [watch, position, hasEnded] = [null, null, true];
  player.pause();
  start.lastElementChild.textContent = gettext("Carry on");
  say("");
}

// The walk outlasts its page, for as long as the tab lives: a visitor opens a stop's link, and comes back.
function remember() {
  const { row, positionS, isPlaying } = player;
  const sound = { audio: row?.dataset.audio, startS: positionS, isPlaying };
  const memory = { arrivals, introduced: [...introduced], isFollowed: Boolean(watch), ...sound, atMs: Date.now() };
  try {
    if (hasEnded || !(watch || arrivals.current !== null)) sessionStorage.removeItem(memoryKey);
    else sessionStorage.setItem(memoryKey, JSON.stringify(memory));
  } catch {
    // The browser keeps nothing for this site, so the walk lasts only as long as the page.
  }
}

function recalled() {
  try {
    const memory = JSON.parse(sessionStorage.getItem(memoryKey));
    return Date.now() - memory.atMs < REMEMBERED_FOR_MS ? memory : null;
  } catch {
    return null;
  }
}

function takeUp({ audio, startS, isPlaying, isFollowed, ...memory }) {
  arrivals.restore(memory.arrivals);
  introduced = new Set(memory.introduced);
  const { queue, ...options } = arrivals.current === null ? opening() : music(arrivals.current);
  const same = queue.find((row) => row.dataset.audio === audio);
  const row = same ?? (audio && stops[arrivals.current]?.own[0]); // It may have been withdrawn.
  if (row) player.cue(queue, { ...options, row, startS: same ? startS : 0 });
  else player.hush({ thenPlay: true });
  if (isPlaying) player.resume();
  mark();
  if (isFollowed) follow();
  else sayWhere();
}

stops.forEach(({ element }, index) => {
  element.querySelector(".here")?.addEventListener("click", () => {
    arrivals.insist(index);
    tappedAt = position ? here() : undefined;
    onArrival({ byTap: true });
  });
  element.querySelector(".walk-on").addEventListener("click", () => walkOn({ byTap: true }));
  const { queue, ...options } = music(index);
  for (const row of playableIn(element)) player.listen(row, queue, options);
});
for (const row of approach) player.listen(row, approach, { place: stops[0].name, after: (last) => inTurn(approach, last) });

start?.addEventListener("click", () => (watch ? end() : begin()));
dock.addEventListener("loadstart", mark, { capture: true });
document.addEventListener("visibilitychange", () => (document.hidden ? remember() : keepAwake()));
addEventListener("pagehide", remember);
addEventListener("pageshow", ({ persisted }) => persisted && recalled()?.isPlaying && player.resume());
const memory = start && recalled();
if (memory) takeUp(memory);
