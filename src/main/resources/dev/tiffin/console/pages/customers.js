import { attempt, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { pretty } from "../core/json.js";
import { checkbox, onSubmit } from "../ui/fields.js";
import { block, empty, heading, notice, orProblem, padded, panel, when } from "../ui/parts.js";
import { refresh } from "../ui/screen.js";

/** @type {(id: string, customer: Customer) => Child} */
function documents(id, { source, namespaces }) {
  const found = Object.entries(namespaces);
  const old = source === "stale" || source === "fallback";
  return [
    old && notice("warn", `This did not come from the store, and may be old (source: ${source}).`),
    found.length
      ? h("p", { class: "muted", role: "status" }, `${counted(found.length, "document")} for ${id} · source: ${source}`)
      : h(
          "div",
          { class: "panel", role: "status" },
          empty(`No documents for ${id}`, "Ids must match exactly. Only the namespaces that you may read are shown."),
        ),
    found.map(([name, { data, version, updated_at }]) =>
      panel(
        name,
        padded(block(`Document in ${name}`, pretty(data))),
        h("span", { class: "muted" }, `Version ${version} · written `, when(updated_at)),
      ),
    ),
  ];
}

/** The id stays out of every URL: a browser would keep it in its history, and would misread "..". @type {() => Page} */
export function customersPage() {
  /** @type {Values} */
  let asked = {};
  const onsubmit = onSubmit((values) => {
    asked = values;
    refresh();
  });
  const field = { type: "search", name: "id", required: true, autofocus: true, autocomplete: "off", size: 32 };
  const top = [
    heading("Customers", "Everything that is kept about one customer."),
    h(
      "form",
      { class: "row", onsubmit },
      h("input", { ...field, placeholder: "Customer id", "aria-label": "Customer id" }),
      h("button", { class: "primary" }, "Look up"),
      checkbox("consistent", "Read the store itself, not a cache", false),
    ),
  ];
  return {
    title: "Customers",
    async load() {
      const { id, consistent } = asked;
      if (!id)
        return () => [
          top,
          h("div", { class: "panel" }, empty("Look up a customer", "Give an id to see their documents.")),
        ];
      /** @type {Listing<Customer> | import("../core/api.js").Problem} */
      const reply = await attempt(
        send("POST", `v1/metadata/lookup?consistent=${Boolean(consistent)}`, { customer_ids: [id] }, true),
      );
      return () => [top, orProblem(reply, ({ items }) => documents(id, items[0]))];
    },
  };
}
