// Django's gettext functions, for modules. The texts are in the page, so a saved page has them too.
const { texts = {}, plurals } = JSON.parse(document.getElementById("script-texts")?.textContent ?? "{}");

export const language = document.documentElement.lang;

const find = (key) => (Object.hasOwn(texts, key) ? texts[key] : undefined);

export const gettext = (text) => find(text) ?? text;

export const pgettext = (context, text) => find(`${context}\x04${text}`) ?? text;

export function ngettext(singular, plural, count) {
  const form = plurals?.[count < plurals.length ? count : 100 + (count % 100)];
  return find(singular)?.[form] ?? (count === 1 ? singular : plural);
}

/** Fill placeholders such as %(name)s. The result is text, and not HTML. */
export const interpolate = (text, values) => text.replace(/%\((\w+)\)[sd]|%%/g, (_, name) => (name ? values[name] : "%"));
