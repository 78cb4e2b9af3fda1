import { language } from "../placemusic/i18n.js";

export const $ = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString(language);

/** Make an element. Strings among its children stay text. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leave unchanged text alone, or a screen reader would say it again. */
export function write(target, text) {
  if (target.textContent !== String(text)) target.textContent = text;
}

/** Replace only the children that differ, so that only those are animated. */
export function fill(list, items) {
  items.forEach((item, index) => {
    const old = list.children[index];
    if (!old) list.append(item);
    else if (!old.isEqualNode(item)) old.replaceWith(item);
  });
  while (list.children.length > items.length) list.lastElementChild.remove();
}

export function bounce(target) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  target.animate({ scale: [1, 1.35, 1] }, { duration: 350, easing: "ease-out" });
}
