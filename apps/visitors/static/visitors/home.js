import { gettext } from "../placemusic/i18n.js";
import { read, showClusters } from "../placemusic/maps.js";
import { INSECURE, dotOn, explain, openPageMap } from "./position.js";

const button = document.getElementById("locate");
const status = document.getElementById("near-status");
const near = document.getElementById("near");
const { markersUrl, nearUrl } = document.querySelector(".home").dataset;
const map = openPageMap();
const showDot = dotOn(map);

// A position, or a view around it, goes in a body: an address would reach logs and the history.
const post = (url, body) => fetch(url, { method: "POST", body });

function offer({ name, url, count, at }) {
  const link = Object.assign(document.createElement("a"), { href: url, textContent: name });
  L.popup(at, { content: link, closeButton: false, offset: [0, -4] }).openOn(map);
  if (count > 1) list({ latitude: at[0], longitude: L.latLng(at).wrap().lng, is_marker: true }).catch(apologise);
  else link.focus({ preventScroll: true });
}

async function list(fields) {
  const response = await post(nearUrl, new URLSearchParams(fields));
  if (!response.ok) throw new Error(`The list of places gave ${response.status}`);
  near.innerHTML = await response.text();
  status.textContent = "";
  near.querySelector("h2").focus();
}

function apologise(error) {
  const why = error instanceof GeolocationPositionError ? explain(error) : gettext("The site could not be reached. Check your connection.");
  status.textContent = [why, gettext("The search and the list below work without it.")].join(" ");
}

async function locate() {
  if (!isSecureContext) return (status.textContent = [INSECURE, gettext("Search for a place or a city instead.")].join(" "));
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  status.textContent = gettext("Finding where you are…");
  try {
    const options = { enableHighAccuracy: true, timeout: 15_000 };
    const { coords } = await new Promise((...callbacks) => navigator.geolocation.getCurrentPosition(...callbacks, options));
    const { latitude, longitude } = coords;
    await list({ latitude, longitude });
    const reach = Number(near.firstElementChild.dataset.reachM);
    if (reach) map.fitBounds(L.latLng(latitude, longitude).toBounds(2 * reach), { maxZoom: 16, padding: [20, 20], animate: false });
    showDot(coords);
  } catch (error) {
    apologise(error);
  } finally {
    button.ariaDisabled = "false";
  }
}

button.addEventListener("click", locate);
showClusters(map, read("map-bounds"), { ask: (box) => post(markersUrl, box), choose: offer });
