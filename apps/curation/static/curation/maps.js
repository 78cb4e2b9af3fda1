// The map of one place, with a marker to drag, and the map of all places.
import { openMap, read, showClusters } from "../placemusic/maps.js";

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
  map.scrollWheelZoom.enable();
  showClusters(map, read("map-bounds"), { ask: (box) => fetch(`?${box}`), choose: ({ url }) => location.assign(url) });
}

document.querySelectorAll("#place-map").forEach(editPosition);
document.querySelectorAll("#all-places-map").forEach(browse);
