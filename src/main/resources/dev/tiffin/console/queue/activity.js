import { attempt, list, Problem, path, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, duration, rate, total } from "../core/format.js";
import { rates, record, samples } from "../core/history.js";
import { chart } from "../ui/chart.js";
import { badge, empty, orProblem, panel, rowButton, text, when } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { failTask } from "./actions.js";
import { backlog } from "./backlog.js";
import { TaskFilters } from "./filters.js";

const SHOWN_TASKS = 20;
const NO_TASKS = empty("No task is running", "The oldest ones show here.");
const NO_MATCH = empty("No running task matches", "Only the oldest ones of each node are searched.");

export const NO_WORKERS = empty(
  "No worker is attached",
  "Start a Java handler or a bridge worker, or give a queue a webhook.",
);

/** @type {Column<Attached>[]} */
export const WORKER_COLUMNS = [
  { title: "Worker", cell: (worker) => text(worker.worker) },
  { title: "Kind", cell: (worker) => worker.kind },
  { title: "Takes", cell: (worker) => text(worker.names?.join(", ") || "All tasks") },
  { title: "Node", cell: (worker) => worker.node },
  {
    title: "Credits in use",
    cell: ({ in_flight, credits }) => [
      h("progress", { value: in_flight, max: credits, "aria-hidden": "true" }),
      `${count(in_flight)} of ${count(credits)}`,
    ],
  },
];

/** @type {(queue: Queue, tasks: Running[], none: Child) => Child} */
const running = (queue, tasks, none) =>
  table(tasks.slice(0, SHOWN_TASKS), (task) => task.ref ?? task.id, none, [
    { title: "Id", cell: (task) => text(task.id) },
    { title: "Name", cell: (task) => text(task.name) },
    { title: "Key", cell: (task) => text(task.key) },
    { title: "Group", cell: (task) => text(task.group) },
    { title: "State", cell: (task) => badge(task.state === "running" ? "good" : "warn", task.state) },
    { title: "Attempt", kind: "number", cell: (task) => task.attempt },
    { title: "Since", cell: (task) => when(task.since) },
    { title: "Last error", cell: (task) => text(task.last_error) },
    { title: "Actions", kind: "actions", cell: (task) => rowButton("Fail", task.id, () => failTask(queue, task)) },
  ]);

/** @type {() => import("./page.js").Tab} */
export function activity() {
  const filters = new TaskFilters();
  return (name) => load(name, filters);
}

/** @type {(name: string, filters: TaskFilters) => ReturnType<import("./page.js").Tab>} */
async function load(name, filters) {
  const query = filters.query();
  /** @type {[Running[] | Problem, Attached[] | Problem, Partition[] | Problem]} */
  const [tasks, workers, partitions] = await Promise.all([
    attempt(list(withQuery(path`v1/queues/${name}/running`, query))),
    attempt(list(path`v1/queues/${name}/workers`)),
    attempt(list(path`v1/queues/${name}/partitions`)),
  ]);
  // Offsets count for the whole fleet, where a node's metrics count only its own part.
  const known = partitions instanceof Problem ? null : partitions;
  record([
    [`${name}/in`, known && total(known.map(({ end }) => end))],
    [`${name}/out`, known && total(known.map((each) => each.end - each.backlog))],
  ]);
  return (queue) => [
    h(
      "div",
      { class: "charts" },
      chart("Backlog", samples(`${name}/backlog`), count),
      chart("Oldest task", samples(`${name}/age`), duration),
      chart("Arriving", rates(samples(`${name}/in`)), rate),
      chart("Leaving", rates(samples(`${name}/out`)), rate),
    ),
    backlog(queue),
    panel(
      "Workers",
      orProblem(workers, (all) => table(all, (worker) => worker.worker, NO_WORKERS, WORKER_COLUMNS)),
    ),
    panel("Oldest running tasks", [
      filters.form("Find running tasks"),
      orProblem(tasks, (all) => running(queue, all, Object.keys(query).length ? NO_MATCH : NO_TASKS)),
    ]),
  ];
}
