// Gathers the files and folders dropped on the page or chosen, and shows how far their upload has come.
const form = document.getElementById("upload");
const input = form.elements.audio;
const [submit, bar, status] = form.querySelector(".pm-progress").children;
const list = form.querySelector(".pm-list");
const folderButton = document.getElementById("choose-folder");
const maxFiles = Number(form.dataset.maxFiles);

let files = [];
let sending = false;

const sizeOf = (some) => some.reduce((sum, file) => sum + file.size, 0);
const megabytes = (bytes) => `${Math.max(bytes / 2 ** 20, 0.1).toFixed(1)} MB`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function choose(chosen) {
  const key = (file) => [file.name, file.size, file.lastModified].join("/");
  files = [...new Map(chosen.map((file) => [key(file), file])).values()];
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;

  submit.disabled = files.length > maxFiles;
  const count = files.length === 1 ? "1 file" : `${files.length} files`;
  status.textContent = files.length ? `${count}, ${megabytes(sizeOf(files))}` : "";
  if (submit.disabled) status.append(`. That is more than ${maxFiles}: put them in a zip.`);
  list.replaceChildren(...files.slice(0, maxFiles).map(line));
}

function line(file) {
  const remove = element("button", { type: "button", textContent: "Remove" });
  remove.ariaLabel = `Remove ${file.name}`;
  remove.addEventListener("click", () => {
    choose(files.filter((other) => other !== file));
    input.focus();
  });
  const item = element("li");
  item.append(
    element("div", { textContent: file.name }),
    element("span", { className: "pm-quiet", textContent: megabytes(file.size) }),
    remove,
  );
  return item;
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const reader = entry.createReader();
  const found = [];
  // A folder's entries come in batches, until an empty one.
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return found;
}

// The files travel in order, so the bytes sent say how far each one is.
function showSent({ loaded, total }) {
  bar.value = loaded / total;
  let left = bar.value * sizeOf(files);
  files.forEach((file, index) => {
    const share = left >= file.size ? 1 : Math.max(left, 0) / file.size;
    list.children[index].lastChild.textContent = share < 1 ? `${Math.floor(100 * share)}%` : "Sent";
    left -= file.size;
  });
}

function setSending(now) {
  sending = submit.disabled = input.disabled = folderButton.disabled = now;
  bar.hidden = !now;
  for (const button of list.querySelectorAll("button")) button.disabled = now;
}

function send() {
  const request = new XMLHttpRequest(); // Unlike fetch, it reports an upload's progress.
  request.upload.addEventListener("progress", showSent);
  request.addEventListener("loadend", () => {
    setSending(false);
    if (request.status === 200 && request.responseURL !== form.action) {
      location.assign(request.responseURL);
      return;
    }
    choose(files);
    status.textContent =
      request.status === 413
        ? "The server takes no upload of this size. Send fewer files at a time."
        : "The upload failed, and nothing was imported. Try again.";
  });
  request.open("POST", form.action);
  request.send(new FormData(form));
  setSending(true);
  status.textContent = "Uploading. Keep this page open.";
}

input.addEventListener("change", () => choose([...files, ...input.files]));
// It stays outside the form, whose one input holds all that is sent.
const folderInput = element("input", { type: "file", webkitdirectory: true });
folderButton.addEventListener("click", () => folderInput.click());
folderInput.addEventListener("change", () => {
  const isHidden = (file) => file.webkitRelativePath.includes("/.");
  choose([...files, ...[...folderInput.files].filter((file) => !isHidden(file))]);
  folderInput.value = "";
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
addEventListener("beforeunload", (event) => sending && event.preventDefault());
addEventListener("dragleave", () => form.classList.remove("is-target"));
addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("is-target");
});
addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("is-target");
  if (sending) return;
  const dropped = [...event.dataTransfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
  const added = (await Promise.all(dropped)).flat();
  choose([...files, ...added]);
});
choose([...input.files]);
