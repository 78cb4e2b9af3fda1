// The panel in which a visitor saves a walk for where there is no signal. See saving.html.
import { gettext, interpolate, language } from "../placemusic/i18n.js";
import { GoneError, bytesOf, canSave, fetchCopy, hasExpired, remove, renew, save, savedWalks } from "./saved-walks.js";

const RENEW_EVERY_MS = 10 * 60 * 1000; // A signal that comes back does not always say so.

const panel = document.querySelector(".saving");
const { source, edition } = panel.dataset;
const id = Number(panel.dataset.walk);
const [summary, status, trouble, progress, others] = ["summary span", ".state", ".error", "progress", ".others"].map((part) => panel.querySelector(part));
const buttons = Object.fromEntries([...panel.querySelectorAll("button")].map((button) => [button.name, button]));
let work; // The AbortController of what is under way.
let savedEdition; // As this page last saw it. Another tab may renew the walk.

const megabytes = new Intl.NumberFormat(language, { style: "unit", unit: "megabyte", maximumSignificantDigits: 3 });
const sizeOf = (files) => megabytes.format(Math.max(Math.ceil(bytesOf(files) / 1e5), 1) / 10);
const dayOf = ({ lastDay }) => new Date(lastDay).toLocaleDateString(language, { dateStyle: "long", timeZone: "UTC" });
const ownRecord = async () => (await savedWalks()).find((record) => record.id === id);

function show(text, ...offered) {
  status.textContent = text;
  progress.hidden = !offered.includes("cancel");
  const hadFocus = Object.values(buttons).includes(document.activeElement);
  for (const [name, button] of Object.entries(buttons)) button.hidden = !offered.includes(name);
  if (hadFocus) (buttons[offered[0]] ?? summary.parentElement).focus({ preventScroll: true });
}

async function showState() {
  const records = await savedWalks();
  const record = records.find((one) => one.id === id);
  listOthers(records.filter((one) => one !== record && !hasExpired(one)));
  const isReady = record && !hasExpired(record) && !record.missing.length;
  summary.textContent = isReady ? gettext("Saved for offline use") : gettext("Save for offline use");
  if (!record) return panel.open ? offer() : show("");
  const values = { size: sizeOf(isReady ? record.files : record.missing), day: dayOf(record) };
  if (isReady) return show(interpolate(gettext("This walk is on your device (%(size)s), and plays without a signal until %(day)s."), values), "remove");
  panel.open = true;
  if (hasExpired(record)) show(gettext("This saved walk has expired. Go online to save it again."), "remove");
  else show(interpolate(gettext("Part of this walk is saved. Still to download: %(size)s."), values), "save", "remove");
}

async function offer() {
  const { record } = await fetchCopy({ source, language });
  const values = { size: sizeOf(record.files), day: dayOf(record) };
  show(interpolate(gettext("Download this walk (%(size)s) to follow it without a signal until %(day)s. The street map is not saved."), values), "save");
}

function listOthers(records) {
  others.hidden = !records.length;
  const items = records.map(({ url, name }) => {
    const item = document.createElement("li");
    item.append(Object.assign(document.createElement("a"), { href: url, textContent: name }));
    return item;
  });
  others.querySelector("ul").replaceChildren(...items);
}

function apologise(error) {
  if (error.name === "AbortError") return;
  if (error.name === "QuotaExceededError") trouble.textContent = gettext("Your device has too little room for this walk. Free some space, or leave private browsing, and try again.");
  else if (error.name === "SecurityError") trouble.textContent = gettext("This browser cannot save walks from this site.");
  else if (error instanceof GoneError) trouble.textContent = gettext("This walk is no longer available.");
  else trouble.textContent = gettext("The walk could not be downloaded. Check your connection and try again.");
}

/** Do one thing at a time, and then show how things stand. */
async function run(task) {
  if (work) return;
  work = new AbortController();
  try {
    await task(work.signal);
  } catch (error) {
    apologise(error);
  }
  work = null;
  await showState().catch((error) => (show(""), trouble.textContent || apologise(error)));
}

function showProgress(bytes) {
  if (progress.hidden) show(gettext("Saving the walk. Keep this page open."), "cancel");
  progress.value = bytes;
}

async function download(signal) {
  showProgress(0);
  const copy = await fetchCopy({ source, language });
  progress.max = bytesOf(copy.record.files);
  try {
    await save(copy, { signal, onProgress: showProgress });
  } catch (error) {
    // After a lost connection, what came is kept for the next try.
    if (["AbortError", "QuotaExceededError"].includes(error.name)) await remove(id);
    throw error;
  }
  navigator.storage?.persist?.();
}

/** An open page must not go on playing what was withdrawn. walk.js takes the walk up again after a reload. */
async function update(signal) {
  const saved = await ownRecord();
  if (!saved) return;
  const onPage = (record) => {
    progress.max = bytesOf(record.files);
    if (![savedEdition, edition].includes(record.edition)) location.reload();
    savedEdition = record.edition;
  };
  onPage(saved);
  // Having no signal is no fault here.
  const record = await renew({ ...saved, language }, { signal, onPage, onProgress: showProgress }).catch(() => saved);
  if (!record) location.reload();
}

function onClick(name, task) {
  buttons[name].addEventListener("click", () => {
    trouble.textContent = "";
    task();
  });
}

if (canSave) {
  onClick("save", () => run(download));
  onClick("cancel", () => work?.abort());
  onClick("remove", () => (work?.abort(), remove(id).then(showState).catch(apologise)));
  panel.addEventListener("toggle", () => {
    if (!panel.open || work) return;
    trouble.textContent = "";
    showState().catch(apologise);
  });
  addEventListener("online", () => run(update));
  document.addEventListener("visibilitychange", () => document.hidden || run(update));
  setInterval(() => run(update), RENEW_EVERY_MS);
  ownRecord()
    .then((record) => (savedEdition = record?.edition))
    .then(showState)
    .then(() => run(update), apologise);
} else show(gettext("This browser cannot save walks from this site."));
