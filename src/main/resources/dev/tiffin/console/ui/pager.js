import { get, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { button, empty } from "./parts.js";
import { refresh } from "./screen.js";

const PAGE_SIZE = 50;
const FILL_MS = 3000;

/**
 * A node that is searching gives short or empty pages. This joins them until it has a full one, or has spent its time.
 * @type {<T>(target: string, cursor?: string) => Promise<Listing<T>>}
 */
async function fill(target, cursor) {
  const until = Date.now() + FILL_MS;
  /** @type {Listing<never>} */
  const page = await get(withQuery(target, { limit: PAGE_SIZE, cursor }));
  while (page.next && page.items.length < PAGE_SIZE && Date.now() < until) {
    /** @type {Listing<never>} */
    const more = await get(withQuery(target, { limit: PAGE_SIZE - page.items.length, cursor: page.next }));
    page.items.push(...more.items);
    page.next = more.next;
  }
  return page;
}

/** A place in a list that is too long to fetch whole. */
export class Pager {
  /** @type {string[]} The cursor of each page after the first, up to the one that is shown. */
  #trail = [];
  /** @type {string[] | undefined} The trail of the last page that was known to have items. */
  #filled;

  rewind() {
    this.#trail = [];
  }

  /**
   * @template T
   * @param {string} target
   * @returns {Promise<Paged<T>>}
   */
  async load(target) {
    const trail = this.#trail;
    /** @type {Listing<T>} */
    const page = await fill(target, trail.at(-1));
    if (page.items.length) this.#filled = trail;
    if (!page.items.length && !page.next && trail.length && trail === this.#trail && trail === this.#filled) {
      // What was on the last page has gone.
      this.#trail = trail.slice(0, -1);
      this.#filled = this.#trail;
      return this.load(target);
    }
    const { next } = page;
    const controls =
      (trail.length > 0 || next !== null) &&
      h(
        "div",
        { class: "padded row" },
        button("Previous", () => this.#go(trail.slice(0, -1)), { "aria-disabled": String(!trail.length) }),
        button("Next", () => next && this.#go([...trail, next]), { "aria-disabled": String(!next) }),
        h("span", { class: "muted" }, `Page ${trail.length + 1}`),
      );
    const further = next ? empty("Nothing found so far", "Next searches further.") : undefined;
    const whenEmpty = further ?? (trail.length ? empty("No more", "The list ends on an earlier page.") : undefined);
    return { ...page, controls, whenEmpty };
  }

  /** @param {string[]} trail */
  #go(trail) {
    this.#trail = trail;
    refresh();
  }
}
