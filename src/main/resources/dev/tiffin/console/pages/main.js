import { byId, draw, h } from "../core/dom.js";
import { countHeld, heldCount, watchHeld } from "../imports/held.js";
import { queuePage } from "../queue/page.js";
import { address, badge, empty, heading } from "../ui/parts.js";
import { open, redraw } from "../ui/screen.js";
import { drawSession, watchHealth } from "../ui/session.js";
import { batchesPage, batchPage } from "./batches.js";
import { customersPage } from "./customers.js";
import { deadPage } from "./dead.js";
import { importPage } from "./import.js";
import { importsPage } from "./imports.js";
import { namespacePage } from "./namespace.js";
import { namespacesPage } from "./namespaces.js";
import { nodesPage } from "./nodes.js";
import { queuesPage } from "./queues.js";
import { routingPage } from "./routing.js";
import { schedulesPage } from "./schedules.js";
import { workersPage } from "./workers.js";

/** @type {{id: string, title: string, group?: string, page: (...segments: string[]) => Page}[]} */
const SECTIONS = [
  {
    id: "queues",
    title: "Queues",
    group: "Tasks",
    page: (name, tab, group) => (name ? queuePage(name, tab, group) : queuesPage()),
  },
  { id: "workers", title: "Workers", page: workersPage },
  { id: "dead", title: "Dead letters", page: deadPage },
  { id: "batches", title: "Batches", page: (id) => (id ? batchPage(id) : batchesPage()) },
  { id: "schedules", title: "Schedules", page: schedulesPage },
  {
    id: "namespaces",
    title: "Namespaces",
    group: "Metadata",
    page: (name) => (name ? namespacePage(name) : namespacesPage()),
  },
  { id: "customers", title: "Customers", page: customersPage },
  { id: "imports", title: "Imports", page: (id) => (id ? importPage(id) : importsPage()) },
  { id: "routing", title: "Routing", group: "Fleet", page: routingPage },
  { id: "nodes", title: "Nodes and scaling", page: nodesPage },
];

/** @type {Page} */
const MISSING = {
  title: "No such page",
  load: async () => () => [
    heading("No such page", null),
    empty("Nothing is at this address", "Pick a page from the menu."),
  ],
};

function segments() {
  try {
    return (location.hash.slice(2) || "queues").split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

function drawMenu() {
  const [current] = segments();
  draw(
    byId("menu"),
    SECTIONS.map(({ id, title, group }) => [
      group ? h("p", {}, group) : null,
      h(
        "a",
        { href: address(id), "aria-current": id === current && "page" },
        title,
        id === "imports" && heldCount() > 0 && [" ", badge("bad", `${heldCount()} held`)],
      ),
    ]),
  );
}

/** @type {(focus: boolean) => void} */
function navigate(focus) {
  const [current, ...rest] = segments();
  drawMenu();
  document.querySelector("dialog")?.close();
  open(SECTIONS.find(({ id }) => id === current)?.page(...rest) ?? MISSING, focus);
}

byId("skip").onclick = () => document.querySelector("h1")?.focus();
addEventListener("hashchange", () => navigate(true));
addEventListener("signin", drawSession);
addEventListener("signin", countHeld);
addEventListener("heldimports", drawMenu);
addEventListener("heldimports", redraw);
addEventListener("keydown", (event) => {
  const search = /** @type {HTMLElement | null} */ (document.querySelector("#page [type=search]"));
  if (event.key === "/" && search && !document.activeElement?.closest("[type=search], dialog")) {
    event.preventDefault();
    search.focus();
  }
});
navigate(false);
drawSession();
watchHealth();
watchHeld();
