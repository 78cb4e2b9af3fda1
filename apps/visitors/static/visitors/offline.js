// Every visitors' page brings the saved walks up to date. A walk's page also offers to save it.
import { canSave, renew, savedWalks } from "./saved-walks.js";

const ownId = Number(document.querySelector(".saving")?.dataset.walk); // saving.js sees to this one.

async function renewAll() {
  // Without a connection, or where the browser keeps nothing for this site, there is nothing to do.
  const records = await savedWalks().catch(() => []);
  await Promise.allSettled(records.filter(({ id }) => id !== ownId).map((record) => renew(record)));
}

if (canSave) {
  addEventListener("online", renewAll);
  renewAll();
}
