// A walk's stops, as a list and on a map. The list alone is enough: it needs no mouse and no tiles.
import { beside, openMap, read, roundMarker, showClusters } from "../placemusic/maps.js";

const { stops, route, bounds, placesUrl, defaultVisitS, maxVisitS, maxStops } = read("walk-setup");
const [search, found, list, empty, said, row] = ["search", "found", "stops", "empty", "said", "stop"].map((id) => document.getElementById(`walk-${id}`));
const field = document.querySelector("#walk-editor [type=hidden]");
const map = openMap(document.getElementById("walk-map"));
const drawn = L.layerGroup().addTo(map);

const say = (text) => (said.textContent = text);
const store = () => (field.value = JSON.stringify(stops.map(({ id, visitS }) => [id, visitS])));

function add(place) {
  if (stops.length === maxStops) return say(`A walk may have at most ${maxStops} stops.`);
  // A place may come again, as at the end of a loop, but not straight after itself.
  if (stops.at(-1)?.id !== place.id) stops.push({ ...place, visitS: defaultVisitS });
  show();
  say(`${place.name} is stop ${stops.length}.`);
}

function change(index, does) {
  const [stop] = stops.splice(index, 1);
  const to = index + ({ earlier: -1, later: 1 }[does] ?? 0);
  if (does !== "remove") stops.splice(to, 0, stop);
  show();
  say(does === "remove" ? `${stop.name} is removed.` : `${stop.name} is now stop ${to + 1}.`);
  const item = list.children[to] ?? list.lastElementChild;
  (item?.querySelector(`[data-does=${does}]:enabled`) ?? item?.querySelector("button:enabled") ?? search).focus();
}

function rowFor(stop, index) {
  const item = row.content.firstElementChild.cloneNode(true);
  item.querySelector(".pm-position").textContent = index + 1;
  item.querySelector("strong").textContent = stop.name;
  item.querySelector("div .pm-quiet").textContent = stop.position ? stop.note : "has no position";

  const minutes = Object.assign(item.querySelector("input"), { value: +(stop.visitS / 60).toFixed(2), max: maxVisitS / 60 });
  minutes.setAttribute("aria-label", `Minutes at ${stop.name}`);
  minutes.addEventListener("input", () => {
    stop.visitS = Math.round(60 * minutes.valueAsNumber) || 0;
    store();
  });
  minutes.addEventListener("change", () => {
    minutes.valueAsNumber = Math.min(Math.max(minutes.valueAsNumber || 0, 0), minutes.max);
    minutes.dispatchEvent(new Event("input"));
  });
  for (const button of item.querySelectorAll("button")) {
    const { does } = button.dataset;
    button.title = does === "remove" ? `Remove ${stop.name}` : `Move ${stop.name} ${does}`;
    button.setAttribute("aria-label", button.title);
    button.disabled = index === { earlier: 0, later: stops.length - 1 }[does];
    button.addEventListener("click", () => change(index, does));
  }
  return item;
}

/** Show the stops as they are now, and return the points drawn. */
function show() {
  store();
  list.replaceChildren(...stops.map(rowFor));
  empty.hidden = stops.length > 0;
  drawn.clearLayers();
  const points = [];
  stops.forEach(({ name, position }, index) => {
    if (!position) return;
    points.push(beside((points.at(-1) ?? route[0] ?? position)[1], position));
    const open = () => list.children[index].querySelector("input").focus();
    const looks = { title: `Stop ${index + 1}: ${name}`, text: index + 1, className: "pm-cluster is-stop" };
    roundMarker(points.at(-1), { ...looks, open }).setZIndexOffset(1000).addTo(drawn);
  });
  L.polyline(route.length ? route : points, { className: "pm-route", interactive: false, dashArray: route.length ? null : "2 8" }).addTo(drawn);
  return [...route, ...points];
}

function offer(place) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: [place.name, place.note].filter(Boolean).join(", ") });
  button.addEventListener("click", () => {
    add(place);
    map.fitBounds(show(), { maxZoom: 16, padding: [40, 40], animate: false });
    search.value = "";
    found.replaceChildren();
    search.focus();
  });
  const item = document.createElement("li");
  item.append(button);
  return item;
}

async function find() {
  const text = search.value;
  const answer = text.trim()
    ? await fetch(`${placesUrl}?${new URLSearchParams({ search: text })}`).then((reply) => reply.json()).catch(() => null)
    : { results: [] };
  if (text !== search.value) return;
  found.replaceChildren(...(answer?.results ?? []).map(offer));
  if (!answer) say("The search failed. Check the connection, and that you are still logged in.");
  else if (text.trim()) say(answer.results.length ? `${answer.results.length} found. Enter adds the first.` : "No place with a position has such a name.");
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(find, 200);
});
search.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // It would save the walk.
  clearTimeout(typing);
  await find();
  found.querySelector("button")?.click();
});

const points = show();
const box = points.length && L.latLngBounds(points);
showClusters(map, box ? { south: box.getSouth(), west: box.getWest(), north: box.getNorth(), east: box.getEast() } : bounds, {
  ask: (view) => fetch(`${placesUrl}?${view}`),
  choose: ({ id, name, position }) => add({ id, name, position, note: "" }),
});
