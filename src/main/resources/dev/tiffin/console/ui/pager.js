import { get, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./parts.js";
import { refresh } from "./screen.js";

const PAGE_SIZE = 50;

/** A place in a list that is too long to fetch whole. */
export class Pager {
  /** @type {string[]} The cursor of each page after the first, up to the one that is shown. */
  #trail = [];

  rewind() {
    this.#trail = [];
  }

  /**
   * @template T
   * @param {string} target
   * @returns {Promise<Listing<T> & {controls: Child}>}
   */
  async load(target) {
    const trail = this.#trail;
    /** @type {Listing<T>} */
    const page = await get(withQuery(target, { limit: PAGE_SIZE, cursor: trail.at(-1) }));
    if (!page.items.length && !page.next && trail.length && trail === this.#trail) {
      // What was on the last page has gone.
      this.#trail = trail.slice(0, -1);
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
    return { ...page, controls };
  }

  /** @param {string[]} trail */
  #go(trail) {
    this.#trail = trail;
    refresh();
  }
}
