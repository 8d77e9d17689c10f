import { attempt, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { pretty } from "../core/json.js";
import { loadVersions, VERSIONS_AT_ONCE, versionList } from "../customer/versions.js";
import { checkbox, NAME, onSubmit } from "../ui/fields.js";
import { block, button, empty, heading, notice, orProblem, padded, panel, problem, when } from "../ui/parts.js";
import { refresh } from "../ui/screen.js";

/** The one history that is open, and the way to open another. @typedef {{namespace?: string, view: Child, open(namespace?: string): void}} OpenHistory */

/** A deleted document has no panel, but may have a history. @type {(history: OpenHistory) => View} */
const historyForm = ({ open }) =>
  h(
    "form",
    { class: "row", key: "history", onsubmit: onSubmit(({ namespace }) => open(namespace)) },
    h("label", { for: "history-namespace", class: "muted" }, "For a deleted document, give its namespace"),
    h("input", {
      id: "history-namespace",
      name: "namespace",
      required: true,
      pattern: NAME.pattern,
      title: NAME.title,
    }),
    h("button", {}, "Show its history"),
  );

/** @type {(id: string, customer: Customer, history: OpenHistory) => Child} */
function documents(id, { source, namespaces }, history) {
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
    found.map(([name, { data, version, updated_at }]) => {
      const isOpen = history.namespace === name;
      return [
        panel(
          name,
          padded(block(`Document in ${name}`, pretty(data))),
          h("span", { class: "muted" }, `Version ${version} · written `, when(updated_at)),
          button("History", () => history.open(isOpen ? undefined : name), {
            "aria-label": `History in ${name}`,
            "aria-expanded": String(isOpen),
          }),
        ),
        isOpen && history.view,
      ];
    }),
    historyForm(history),
    found.every(([name]) => name !== history.namespace) && history.view,
  ];
}

/** The id stays out of the page's address, which a browser keeps, and of the lookup's, where it would misread "..". @type {() => Page} */
export function customersPage() {
  /** @type {Values} */
  let asked = {};
  /** @type {string | undefined} */
  let historyOf;
  let versionsShown = VERSIONS_AT_ONCE;

  /** @type {OpenHistory["open"]} */
  function openHistory(namespace) {
    [historyOf, versionsShown] = [namespace, VERSIONS_AT_ONCE];
    refresh();
  }

  function showOlder() {
    versionsShown += VERSIONS_AT_ONCE;
    refresh();
  }

  /** A failure leaves the documents standing. @type {(id: string) => Promise<OpenHistory>} */
  async function loadHistory(id) {
    const [namespace, shown] = [historyOf, versionsShown];
    if (!namespace) return { view: null, open: openHistory };
    const body = await loadVersions(id, namespace, shown).then(
      (versions) => versionList(versions, shown, showOlder),
      (failure) => padded(problem(failure)),
    );
    return { namespace, view: panel(`History in ${namespace}`, body), open: openHistory };
  }

  const onsubmit = onSubmit((values) => {
    asked = values;
    openHistory(undefined);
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
      const history = await loadHistory(id);
      return () => [top, orProblem(reply, ({ items }) => documents(id, items[0], history))];
    },
  };
}
