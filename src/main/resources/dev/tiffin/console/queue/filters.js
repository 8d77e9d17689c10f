import { h } from "../core/dom.js";
import { onSubmit } from "../ui/fields.js";
import { refresh } from "../ui/screen.js";

const TIME = "datetime-local";

/** @type {Record<string, [label: string, type?: string]>} By the query's parameter. */
const FIELDS = {
  name: ["Task name", "search"],
  id: ["Id"],
  key: ["Key"],
  group: ["Group"],
  error: ["Error contains"],
  due_after: ["Due from", TIME],
  due_before: ["Due before", TIME],
};

/** The form that narrows a list of tasks, and what was last searched for with it. */
export class TaskFilters {
  #names;
  #values;
  #onSearch;

  /** @param {{errors?: boolean, values?: Values, onSearch?: () => void}} options */
  constructor({ errors, values = {}, onSearch } = {}) {
    this.#names = Object.keys(FIELDS).filter((name) => errors || name !== "error");
    this.#values = values;
    this.#onSearch = onSearch;
  }

  /** @returns {Values} Only the filters that are set. A time is typed in the browser's zone. */
  query() {
    return Object.fromEntries(
      this.#names.flatMap((name) => {
        const value = this.#values[name];
        return value ? [[name, FIELDS[name][1] === TIME ? new Date(value).toISOString() : value]] : [];
      }),
    );
  }

  /** @param {string} title */
  form(title) {
    const onsubmit = onSubmit((values) => {
      this.#values = values;
      this.#onSearch?.();
      refresh();
    });
    const fields = this.#names.map((name) => {
      const [label, type] = FIELDS[name];
      const props = { name, type, value: this.#values[name], autocomplete: "off", spellcheck: "false" };
      return h("label", { key: name }, h("span", { class: "muted" }, label), h("input", props));
    });
    return h("form", { class: "filters", "aria-label": title, onsubmit }, fields, h("button", {}, "Search"));
  }
}
