import { list } from "../core/api.js";
import { capital } from "../core/format.js";
import { badge, button, empty, heading, link, panel, text } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { editNamespace } from "./namespace.js";

/** @type {Column<Namespace>[]} */
const COLUMNS = [
  { title: "Namespace", cell: ({ name }) => link(name, "namespaces", name) },
  { title: "State", cell: ({ state }) => badge(state === "active" ? "good" : "warn", state) },
  { title: "Owner", cell: ({ owner }) => text(owner) },
  { title: "Schema", cell: ({ version }) => `Version ${version}` },
  { title: "Documents live", cell: ({ ttl }) => ttl ?? "For ever" },
  { title: "Customers' own access", cell: ({ self_access }) => capital(self_access) },
];

/** @type {() => Page} */
export const namespacesPage = () => ({
  title: "Namespaces",
  every: 10_000,
  async load() {
    /** @type {Namespace[]} */
    const namespaces = await list("v1/namespaces");
    const example = "./tiffin namespace put prefs --owner growth --schema prefs.json";
    const none = empty("No namespaces yet", "A namespace gives a team one document for each customer.", example);
    return () => [
      heading(
        "Namespaces",
        "What teams keep about customers, each under a JSON Schema.",
        button("New namespace", () => editNamespace(), { class: "primary" }),
      ),
      panel(
        "All namespaces",
        table(namespaces, ({ name }) => name, none, COLUMNS),
      ),
    ];
  },
});
