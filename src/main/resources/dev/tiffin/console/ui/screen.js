// Keeps one page on the screen, and fresh.
import { statusOf } from "../core/api.js";
import { byId, draw, h } from "../core/dom.js";
import { button, heading, problem } from "./parts.js";
import { signIn } from "./signin.js";

const RETRY_MS = 3000;

/** @type {{page: Page, view?: () => Child, loadedAt?: Date, failure?: unknown}} */
let shown;
let turn = 0;
let timer = 0;
let live = true;
let wantsFocus = false;

export const isLive = () => live;

/** @type {(on: boolean) => void} */
export function setLive(on) {
  live = on;
  if (on) refresh();
}

/** @type {(page: Page, focus: boolean) => void} */
export function open(page, focus) {
  shown = { page };
  wantsFocus = focus;
  document.title = `${page.title} · Tiffin`;
  draw(byId("page"), null);
  redraw();
  refresh();
}

/** Loads the page again. A load that a later one overtakes is dropped. */
export async function refresh() {
  const mine = ++turn;
  const { page } = shown;
  clearTimeout(timer);
  const outcome = await page.load().then(
    (view) => ({ page, view, loadedAt: new Date() }),
    (failure) => (isPassing(failure) ? { ...shown, failure } : { page, failure }),
  );
  if (mine !== turn) return;
  shown = outcome;
  redraw();
  const wait = shown.failure ? isPassing(shown.failure) && RETRY_MS : page.every;
  if (wait) later(wait);
}

/** @type {(wait: number) => void} */
function later(wait) {
  timer = setTimeout(() => (live && !document.hidden ? refresh() : later(wait)), wait);
}

/** @type {(failure: unknown) => boolean} */
function isPassing(failure) {
  const status = statusOf(failure) ?? 400;
  return status === 0 || status === 429 || status >= 500;
}

/** Draws the data in hand again, after a change to what a page shows of it. */
export function redraw() {
  const root = byId("page");
  const hadFocus = root.contains(document.activeElement);
  draw(root, content());
  // The control that had the focus may have gone with its row.
  if (wantsFocus || (hadFocus && !root.contains(document.activeElement))) {
    /** @type {HTMLElement | null} */ (root.querySelector("[autofocus]") ?? root.querySelector("h1"))?.focus();
  }
  wantsFocus = false;
}

/** @type {() => Child} */
function content() {
  const { page, view, loadedAt, failure } = shown;
  if (statusOf(failure) === 401) {
    wantsFocus = true;
    return signIn(failure, refresh);
  }
  if (view) {
    const age = `This page is as it was at ${loadedAt?.toLocaleTimeString()}.`;
    return [failure ? problem(failure, age) : null, view()];
  }
  return [
    heading(page.title, null, failure ? button("Try again", refresh) : null),
    failure ? problem(failure) : h("p", { class: "muted" }, "Loading…"),
  ];
}
