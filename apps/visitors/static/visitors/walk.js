// Follows a visitor along a walk. Their position is compared with the stops here, and sent nowhere.
import { read, roundMarker } from "../placemusic/maps.js";
import { Arrivals, VAGUEST_M } from "./arrival.js";
import { Player, playableIn } from "./player.js";
import { INSECURE, dotOn, explain, openPageMap } from "./position.js";

const BY_HAND = "Tap “I am here” at each stop.";
const LOOK_EVERY_MS = 1000;

const shape = read("walk-shape");
const start = document.getElementById("start");
const player = new Player(document.querySelector(".dock"));
const arrivals = new Arrivals();
const map = openPageMap();
const showDot = dotOn(map);
let watch, position, wakeLock, hushedAt;

L.polyline(shape.line, { className: "route", interactive: false, weight: 4 }).addTo(map);
map.fitBounds([...shape.line, ...shape.stops], { maxZoom: 17, padding: [40, 40], animate: false });

const rowsOf = (parent, part) => [...parent.querySelectorAll(part)].flatMap(playableIn);
const approach = rowsOf(document, ".approach");
let before = approach;
const stops = [...document.querySelectorAll(".stop")].map((element, index) => {
  const name = element.querySelector("h3").textContent;
  const open = () => element.scrollIntoView();
  const marker = roundMarker(shape.stops[index], { title: `Stop ${index + 1}: ${name}`, text: index + 1, open });
  // A loop's last marker must not hide its first.
  marker.setZIndexOffset(-index).addTo(map);
  const [visit, onward] = [rowsOf(element, ".visit"), rowsOf(element, ".onward")];
  // In a short visit no track starts: the last one of the way there runs on.
  const keepsSilence = "keepsSilence" in element.dataset;
  const own = visit.length || keepsSilence ? visit : before.slice(-1);
  before = onward;
  const isSilent = !own.length && "lacksMusic" in element.dataset;
  const partingM = Number(element.dataset.partingM);
  return { element, name, marker, own, onward, isSilent, keepsSilence, partingM, queue: [...own, ...onward] };
});

// The way on has the next stop's music, which may clash with this one's. So each keeps to its own:
// a stop's repeats while the visitor stays, and the way's until they arrive.
function music(index) {
  const { name, own, onward, partingM, queue } = stops[index];
  if (index === stops.length - 1) return { place: name };
  const after = (row) => {
    if (row !== own.at(-1)) return queue[queue.indexOf(row) + 1] ?? onward[0];
    const stays = position
      ? arrivals.isAt(index) || (onward.length && distancesM()[index] < partingM)
      : !onward.length && !stops[index + 1].keepsSilence;
    return stays ? own[0] : onward[0];
  };
  return { place: name, repeats: true, after };
}

function distancesM() {
  const here = L.latLng(position.latitude, position.longitude);
  return shape.stops.map((point) => here.distanceTo(point));
}

function changeTo(index) {
  hushedAt = stops[index].isSilent && arrivals.isAt(index) ? index : undefined;
  if (hushedAt === index || stops[index].keepsSilence) player.hush();
  else if (stops[index].queue.length) player.changeTo(stops[index].queue, music(index));
}

function say(text) {
  for (const status of document.querySelectorAll("#walk-status, .dock .progress")) {
    if (status.textContent !== text) status.textContent = text; // Or a screen reader says it again.
  }
}

function sayWhere() {
  const { current } = arrivals;
  if (current === null) return say(`Head for the first stop: ${stops[0].name}.`);
  const next = stops[current + 1];
  say(`Stop ${current + 1} of ${stops.length}: ${stops[current].name}. ${next ? `Next: ${next.name}.` : "This is the last."}`);
}

function mark() {
  stops.forEach(({ element, marker }, index) => {
    const isCurrent = index === arrivals.current;
    element.ariaCurrent = isCurrent ? "step" : null;
    marker.getElement().classList.toggle("is-current", isCurrent);
  });
  sayWhere();
}

// A device that stands still reports nothing new, so its last position is looked at again.
function look() {
  if (!position) return;
  const index = arrivals.observe(distancesM(), position.accuracy, Date.now());
  if (index !== null) {
    mark();
    changeTo(index);
  } else if (hushedAt === arrivals.current && !arrivals.isAt(hushedAt)) changeTo(hushedAt);
}

function onPosition({ coords }) {
  position = coords;
  showDot(coords);
  if (coords.accuracy > VAGUEST_M) say(`Your position is too vague to follow. ${BY_HAND}`);
  else sayWhere();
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
  start.lastElementChild.textContent = "End the walk";
  if (!isSecureContext) {
    watch = {};
    return say(`${INSECURE} ${BY_HAND}`);
  }
  const id = navigator.geolocation.watchPosition(onPosition, onError, { enableHighAccuracy: true });
  watch = { id, timer: setInterval(look, LOOK_EVERY_MS) };
  keepAwake();
}

function end() {
  navigator.geolocation.clearWatch(watch.id);
  clearInterval(watch.timer);
  wakeLock?.release();
  watch = position = null;
  player.pause();
  start.lastElementChild.textContent = "Carry on";
  say("");
}

start?.addEventListener("click", () => {
  if (watch) return end();
  // The music starts on this tap, before any position: a phone would refuse to start it later.
  if (stops[arrivals.current ?? 0].keepsSilence) player.hush({ thenPlay: true });
  else if (player.row) player.resume();
  else {
    const opening = [...approach, ...stops.find(({ queue }) => queue.length)?.queue ?? []];
    player.play([...new Set(opening)], { place: stops[0].name, repeats: true });
  }
  sayWhere();
  follow();
});
document.addEventListener("visibilitychange", keepAwake);

stops.forEach(({ element, keepsSilence, queue }, index) => {
  element.querySelector(".here")?.addEventListener("click", () => {
    arrivals.insist(index);
    mark();
    if (keepsSilence) player.hush();
    else if (queue.length) player.play(queue, music(index));
  });
  for (const row of playableIn(element)) player.listen(row, queue, music(index));
});
for (const row of approach) player.listen(row, approach, { place: stops[0].name, repeats: true });
