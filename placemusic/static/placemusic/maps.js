// What the admin's maps and the visitors' share. Leaflet and #map-tiles come from the page.
import { gettext, interpolate, ngettext } from "./i18n.js";

export const read = (id) => JSON.parse(document.getElementById(id).textContent);

const CELL_PX = 48;
const CLOSEST_PX = 36;
const NAME_PX = [100, 48];
const MAX_CELLS_ACROSS = 16;

/** Open a map. Its element has the class "is-bare" while there are no tiles to be had. */
export function openMap(element, options = {}) {
  const map = L.map(element, { scrollWheelZoom: false, maxZoom: 19, minZoom: 1, worldCopyJump: true, zoomControl: false, ...options });
  L.control.zoom({ zoomInTitle: gettext("Zoom in"), zoomOutTitle: gettext("Zoom out") }).addTo(map);
  map.attributionControl.setPrefix('<a href="https://leafletjs.com">Leaflet</a>'); // Its own has an English title.
  const { url, attribution } = read("map-tiles");
  element.classList.toggle("is-bare", !url);
  if (url) {
    // OpenStreetMap refuses requests without a Referer, which the site's own policy strips.
    const tiles = L.tileLayer(url, { attribution, maxZoom: 19, referrerPolicy: "origin" });
    tiles.on("load", () => element.classList.toggle("is-bare", !element.querySelector(".leaflet-tile-loaded")));
    tiles.addTo(map);
  }
  return map.setView([30, 10], 2);
}

/** Return the copy of a position that is nearest to a longitude: a map counts on past 180°. */
export const beside = (longitude, [lat, lng]) => [lat, lng + 360 * Math.round((longitude - lng) / 360)];

/** Make a round marker, which a click, Enter or the space bar opens. */
export function roundMarker(at, { title, text = "", className = "pm-cluster", size = 32, open }) {
  const icon = L.divIcon({ className, html: Object.assign(document.createElement("span"), { textContent: text }), iconSize: [size, size] });
  const marker = L.marker(at, { icon, title });
  marker.on("add", () => marker.getElement().setAttribute("aria-label", title));
  return marker.on("click", open).on("keypress", ({ originalEvent }) => {
    if (!["Enter", " "].includes(originalEvent.key)) return;
    originalEvent.preventDefault();
    open();
  });
}

/**
 * Keep a map's markers in step with its view.
 * `ask` sends the view's box to `markers_response`; `choose` is given a marker that zooming cannot split.
 */
export function showClusters(map, bounds, { ask, choose }) {
  const layer = L.layerGroup().addTo(map);
  let latest;

  // Neighbouring cells' markers may overlap. The larger then stands for both.
  function spaced(results) {
    const kept = [];
    for (const result of results.sort((a, b) => b.count - a.count)) {
      const at = beside(map.getCenter().lng, result.position);
      const pixel = map.project(at);
      const other = kept.find((other) => other.pixel.distanceTo(pixel) < CLOSEST_PX);
      if (other) other.count += result.count;
      else kept.push({ ...result, at, pixel });
    }
    return kept;
  }

  function draw(result, _, all) {
    const { at, pixel, count, name } = result;
    const isCrowded = all.some((other) => other !== result && L.point(NAME_PX).contains(other.pixel.subtract(pixel)));
    const open = () => {
      if (count > 1 && map.getZoom() < map.getMaxZoom()) map.setView(at, map.getZoom() + 2);
      else choose(result);
    };
    const looks = count > 1
      ? { title: interpolate(ngettext("%(name)s and %(count)s more", "%(name)s and %(count)s more", count - 1), { name, count: count - 1 }), text: count }
      : { title: name, className: `pm-cluster is-single ${isCrowded ? "" : "has-room"}`, size: 24 };
    roundMarker(at, { ...looks, open }).addTo(layer);
  }

  async function refresh() {
    const [west, south, east, north] = map.getBounds().toBBoxString().split(",");
    const across = Math.min(Math.ceil(Math.max(map.getSize().x, map.getSize().y, 1) / CELL_PX), MAX_CELLS_ACROSS);
    const request = (latest = ask(new URLSearchParams({ west, south, east, north, across })));
    // Without a connection, the markers that are there stay until the next move.
    const answer = await request.then((response) => response.ok && response.json()).catch(() => null);
    if (!answer || request !== latest) return;
    layer.clearLayers();
    spaced(answer.results).forEach(draw);
  }

  const { south, west, north, east } = bounds;
  if (south !== null) map.fitBounds([[south, west], [north, east]], { maxZoom: 15, padding: [30, 30], animate: false });
  map.on("moveend", refresh);
  refresh();
}
