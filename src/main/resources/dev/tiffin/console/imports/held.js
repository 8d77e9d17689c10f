// Counts the held imports for the menu and the first page, since such a job does nothing until somebody notices it.
import { list, statusOf } from "../core/api.js";
import { isLive } from "../ui/screen.js";

/** The node reads every job's counts from the store for each listing. */
const EVERY_MS = 60_000;

/** @type {Set<string>} */
const held = new Set();
let refused = false;

export const heldCount = () => held.size;

/** Takes in reports that a page has loaded. @type {(jobs: ImportReport[], areAll?: boolean) => void} */
export function noteHeld(jobs, areAll) {
  const before = held.size;
  if (areAll) held.clear();
  for (const { id, state } of jobs) {
    if (state === "held") held.add(id);
    else held.delete(id);
  }
  if (held.size !== before) dispatchEvent(new Event("heldimports"));
}

export async function countHeld() {
  try {
    noteHeld(await list("v1/imports"), true);
    refused = false;
  } catch (failure) {
    // The page in view reports an outage. A token that may not see imports is not tried again.
    refused = [401, 403].includes(statusOf(failure) ?? 0);
  }
}

export function watchHeld() {
  countHeld();
  setInterval(() => isLive() && !document.hidden && !refused && countHeld(), EVERY_MS);
}
