// The visitor's position: why there is none, and where it is on a map.
import { gettext } from "../placemusic/i18n.js";
import { beside, openMap } from "../placemusic/maps.js";

export const INSECURE = gettext("Browsers give a position only to secure (https) sites, and this one is not.");

export function explain(error) {
  return error.code === error.PERMISSION_DENIED
    ? gettext("Your browser is not allowed to share your position. You can allow it in its settings for this site.")
    : gettext("Your device could not find its position. Check that location is switched on.");
}

/** On a phone one finger scrolls the page, and two move the map. */
export const openPageMap = () => openMap(document.querySelector(".map"), { dragging: !L.Browser.mobile, zoomSnap: 0.5 });

/** Return a function that moves the visitor's dot. */
export function dotOn(map) {
  const dot = L.circleMarker([0, 0], { radius: 8, className: "you", interactive: false });
  return ({ latitude, longitude }) => dot.setLatLng(beside(map.getCenter().lng, [latitude, longitude])).addTo(map);
}
