import { attempt, list, path, send, withQuery } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { input, select } from "../ui/fields.js";
import { badge, heading, notice, orProblem, panel, rowButton, when } from "../ui/parts.js";
import { toneOf } from "../ui/session.js";
import { table } from "../ui/table.js";

/** @type {Record<string, string>} */
const JOBS = {
  http: "Takes requests, and answers from the cache",
  reader: "Reads documents from the store",
  writer: "Validates and writes documents",
  dispatcher: "Hands tasks from Kafka to workers",
  worker: "Runs Java handlers",
};

const ROLES = { "": "Every node", api: "Nodes with the api role", worker: "Nodes with the worker role" };

/** @type {(verticle: Verticle) => void} */
const scale = ({ name, instances }) =>
  ask({
    title: `Scale ${name}`,
    verb: "Scale",
    about: "It takes effect without a restart, and holds for nodes that start later.",
    fields: [
      input("instances", "Instances on each node", {
        type: "number",
        min: 1,
        value: instances || null,
        hint: "Leave it empty to let each node's own settings decide.",
      }),
      select("role", "Where", ROLES),
    ],
    async change({ instances, role }) {
      const target = withQuery(path`v1/verticles/${name}`, { role });
      await (instances ? send("PUT", target, { instances: Number(instances) }) : send("DELETE", target));
      const where = role ? `every ${role} node` : "every node";
      return `Verticle ${name} is ${instances ? `scaled to ${instances}` : "reset"} on ${where}.`;
    },
  });

/** @type {(stored: StoredScale | undefined) => string} */
function describe(stored) {
  if (!stored) return "Each node's own setting";
  const parts = Object.entries(stored.roles).map(([role, count]) => `${count} on ${role} nodes`);
  if (stored.instances) parts.push(`${stored.instances} on ${parts.length ? "the others" : "every node"}`);
  return parts.join(", ");
}

/**
 * Those that this node lacks are listed too, since other nodes run them.
 * @type {(running: Verticle[], stored: StoredScale[]) => Child}
 */
function verticleRows(running, stored) {
  const all = Object.keys(JOBS).map((name) => running.find((each) => each.name === name) ?? { name, instances: 0 });
  return table(all, ({ name }) => name, null, [
    { title: "Verticle", cell: ({ name }) => name },
    { title: "Job", cell: ({ name }) => JOBS[name] },
    { title: "Instances on this node", kind: "number", cell: ({ instances }) => instances },
    { title: "Set for the fleet", cell: ({ name }) => describe(stored.find((each) => each.name === name)) },
    { title: "Actions", kind: "actions", cell: (each) => rowButton("Scale", each.name, () => scale(each)) },
  ]);
}

/** @type {Column<Member>[]} */
const COLUMNS = [
  { title: "Node", cell: ({ id }) => id },
  { title: "State", cell: ({ status }) => badge(toneOf(status), status) },
  { title: "Roles", cell: ({ roles }) => roles.join(", ") },
  { title: "Version", cell: ({ version }) => version },
  { title: "Started", cell: ({ started_at }) => when(started_at) },
];

/** @type {(node: Member) => Child} */
const faultsOf = ({ id, faults = {} }) =>
  Object.entries(faults).map(([part, cause]) => notice("warn", `On ${id}, ${part} is down: ${cause}`));

/** @type {() => Page} */
export const nodesPage = () => ({
  title: "Nodes and scaling",
  every: 3000,
  async load() {
    /** @type {[Verticle[], StoredScale[], Member[] | import("../core/api.js").Problem]} */
    const [verticles, stored, nodes] = await Promise.all([
      list("v1/verticles"),
      list("v1/settings/verticles"),
      attempt(list("v1/nodes")),
    ]);
    return () => [
      heading("Nodes and scaling", "The nodes that are alive, and how many of each verticle they run."),
      Array.isArray(nodes) && nodes.map(faultsOf),
      panel(
        "Nodes",
        orProblem(nodes, (all) => table(all, ({ id }) => id, null, COLUMNS)),
      ),
      panel("Verticles", verticleRows(verticles, stored)),
    ];
  },
});
