import { attempt, get, path, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { ask } from "../ui/dialog.js";
import { Pager } from "../ui/pager.js";
import { badge, button, empty, facts, heading, notice, orProblem, padded, panel, text, when } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @type {(job: ImportReport) => Child} */
export function state({ state, rejected }) {
  if (state === "done" && rejected) return badge("warn", "done, with rejects");
  return badge(state === "cancelled" ? "muted" : "good", state);
}

/** @type {(job: ImportReport) => Child} */
export function progress({ id, state, rows, pending, skipped }) {
  const percent = rows ? Math.floor((100 * (rows - pending - skipped)) / rows) : state === "done" ? 100 : 0;
  return [
    h("progress", { value: percent, max: 100, "aria-label": `Progress of ${id}` }),
    `${percent}%${state === "open" ? " of the rows so far" : ""}`,
  ];
}

/** @type {(id: string) => void} */
const cancel = (id) =>
  ask({
    title: `Stop ${id}?`,
    verb: "Stop",
    about: "What is written stays. The other rows are skipped.",
    danger: true,
    async change() {
      /** @type {ImportReport} */
      const job = await send("DELETE", path`v1/imports/${id}`);
      return `Import ${id} is ${job.state}.`;
    },
  });

/** @type {(rejects: Reject[]) => Child} */
const rows = (rejects) =>
  table(
    rejects,
    ({ row }) => row,
    empty("No rejected rows", "A row that can't be read or fails its schema shows here."),
    [
      { title: "Row", cell: ({ row }) => count(row) },
      { title: "Customer", cell: ({ customer_id }) => text(customer_id) },
      { title: "Cause", cell: ({ detail }) => h("p", {}, detail) },
    ],
  );

/** @type {(id: string) => Page} */
export function importPage(id) {
  const pager = new Pager();
  return {
    title: id,
    every: 2000,
    async load() {
      /** @type {[ImportReport, Listing<Reject> & {controls: Child} | import("../core/api.js").Problem]} */
      const [job, rejects] = await Promise.all([
        get(path`v1/imports/${id}`),
        attempt(pager.load(path`v1/imports/${id}/rejects`)),
      ]);
      const counts = facts({
        Rows: count(job.rows),
        Written: count(job.written),
        Unchanged: count(job.unchanged),
        "Older than what is stored": count(job.stale),
        Rejected: count(job.rejected),
        [job.state === "cancelled" ? "Skipped" : "Waiting"]: count(job.pending + job.skipped),
      });
      return () => [
        heading(
          id,
          [state(job), " Began ", when(job.began_at)],
          ["open", "running"].includes(job.state) && button("Stop", () => cancel(id), { class: "danger" }),
        ),
        job.first_missing_row
          ? notice("warn", `The batch from row ${count(job.first_missing_row)} has not arrived.`)
          : null,
        panel("Progress", padded(counts), progress(job)),
        panel(
          "Rejected rows",
          orProblem(rejects, ({ items, controls }) => [rows(items), controls]),
        ),
      ];
    },
  };
}
