import { attempt, get, list, Problem } from "../core/api.js";
import { count } from "../core/format.js";
import { weights } from "../queue/weights.js";
import { badge, heading, orProblem, panel, text } from "../ui/parts.js";
import { toneOf } from "../ui/session.js";
import { table } from "../ui/table.js";
import { celeryRules } from "./rules.js";

/** @type {Column<Cluster>[]} */
const COLUMNS = [
  { title: "Cluster", cell: ({ name }) => name },
  {
    title: "State",
    cell: ({ status, drained }) => (drained ? badge("muted", "drained") : badge(toneOf(status), status)),
  },
  { title: "Gets new tasks of", cell: ({ submitting }) => text(submitting.join(", ")) },
  { title: "Backlog", kind: "number", cell: ({ backlog }) => count(backlog) },
  { title: "Delayed", kind: "number", cell: ({ delayed }) => count(delayed) },
];

/** @type {() => Page} */
export const routingPage = () => ({
  title: "Routing",
  every: 5000,
  async load() {
    /** @type {[{rules: Rule[]} | Problem, Cluster[] | Problem, Queue[] | Problem]} */
    const [routing, clusters, queues] = await Promise.all([
      attempt(get("v1/routing")),
      attempt(list("v1/clusters")),
      // A cluster drains only once Tiffin's own queues have left it too.
      attempt(list("v1/queues?system=true")),
    ]);
    const names = clusters instanceof Problem ? [] : clusters.map(({ name }) => name);
    return () => [
      heading("Routing", "Which Celery tasks come to Tiffin, and which Kafka cluster takes each queue's."),
      celeryRules(routing),
      panel(
        "Kafka clusters",
        orProblem(clusters, (all) => table(all, ({ name }) => name, null, COLUMNS)),
      ),
      panel(
        "Cluster weights",
        orProblem(queues, (all) => weights(all, names)),
      ),
    ];
  },
});
