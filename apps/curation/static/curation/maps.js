// The map of one place, with a marker to drag, and the map of all places.
const read = (id) => JSON.parse(document.getElementById(id).textContent);

function openMap(element) {
  const map = L.map(element, { scrollWheelZoom: false, maxZoom: 19, minZoom: 1, worldCopyJump: true });
  const { url, attribution } = read("map-tiles");
  // OpenStreetMap refuses requests without a Referer, which the site's own policy strips.
  if (url) L.tileLayer(url, { attribution, maxZoom: 19, referrerPolicy: "origin" }).addTo(map);
  return map.setView([30, 10], 2);
}

function editPosition(element) {
  const map = openMap(element);
  const inputs = ["id_latitude", "id_longitude"].map((id) => document.getElementById(id));
  const editable = inputs.every(Boolean);
  const marker = L.marker([0, 0], { draggable: editable, alt: "This place" });

  function show(position) {
    if (position.every(Number.isFinite)) map.setView(marker.setLatLng(position).addTo(map).getLatLng(), 15);
  }
  function move(to) {
    marker.setLatLng(to).addTo(map);
    [inputs[0].value, inputs[1].value] = [to.lat.toFixed(6), to.wrap().lng.toFixed(6)];
  }
  const typed = () => inputs.map((input) => input.valueAsNumber);

  show(editable ? typed() : element.dataset.position.split(" ").map(parseFloat));
  if (!editable) return;
  for (const input of inputs) input.addEventListener("change", () => show(typed()));
  marker.on("dragend", () => move(marker.getLatLng()));
  map.on("click", ({ latlng }) => map.hasLayer(marker) || move(latlng));
}

function browse(element) {
  const map = openMap(element);
  const layer = L.layerGroup().addTo(map);
  let latest;
  map.scrollWheelZoom.enable();

  function draw({ position: [lat, lng], count, name, url }) {
    const turns = Math.round((map.getCenter().lng - lng) / 360);
    const at = [lat, lng + 360 * turns];
    const title = count > 1 ? `${name} and ${count - 1} more` : name;
    const icon = L.divIcon({ className: "pm-cluster", html: count > 1 ? String(count) : "", iconSize: count > 1 ? 32 : 16 });
    const open = () => {
      if (count === 1) location.assign(url);
      else if (map.getZoom() < map.getMaxZoom()) map.setView(at, map.getZoom() + 2);
      else location.assign(url);
    };
    L.marker(at, { icon, title }).on("click", open).on("keypress", open).addTo(layer);
  }

  map.on("moveend", async () => {
    const [west, south, east, north] = map.getBounds().toBBoxString().split(",");
    const request = (latest = fetch(`?${new URLSearchParams({ west, south, east, north })}`));
    const { results } = await (await request).json();
    if (request !== latest) return;
    layer.clearLayers();
    results.forEach(draw);
  });

  const { south, west, north, east } = read("map-bounds");
  if (south !== null) map.fitBounds([[south, west], [north, east]], { maxZoom: 15, padding: [30, 30], animate: false });
}

document.querySelectorAll("#place-map").forEach(editPosition);
document.querySelectorAll("#all-places-map").forEach(browse);
