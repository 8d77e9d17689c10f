// Approving, stopping and undoing an import, each behind a question that shows what will happen.
import { get, path, send, withQuery } from "../core/api.js";
import { capital, count, counted } from "../core/format.js";
import { ask } from "../ui/dialog.js";
import { Conflict } from "../ui/edits.js";
import { button, facts, notice } from "../ui/parts.js";
import { preview } from "./effects.js";
import { isInUndoWindow } from "./status.js";

/** @type {(job: ImportReport) => void} */
const approve = (job) =>
  ask({
    title: `Approve ${job.id}?`,
    verb: "Approve",
    about: "The job goes on, and does this to documents.",
    fields: [notice("warn", capital(job.reason ?? "")), preview(job)],
    danger: true,
    async change() {
      /** @type {ImportReport} */
      const current = await get(path`v1/imports/${job.id}`);
      // A job can be held a second time, and nobody should approve what they were not shown.
      if (current.state !== "held" || current.hold !== job.hold) throw new Conflict(`import ${job.id}`);
      await send("POST", withQuery(path`v1/imports/${job.id}/approve`, { hold: job.hold }));
      return `Import ${job.id} is approved.`;
    },
  });

/** @type {(id: string) => Promise<string>} */
async function sendCancel(id) {
  /** @type {ImportReport} */
  const job = await send("DELETE", path`v1/imports/${id}`);
  return `Import ${id} is ${job.state}.`;
}

/** @type {(job: ImportReport) => void} */
const stop = ({ id, mode }) =>
  ask({
    title: `Stop ${id}?`,
    verb: "Stop",
    about: `What is written stays. The other rows are skipped${mode === "snapshot" ? ", and absent documents stay" : ""}.`,
    danger: true,
    change: () => sendCancel(id),
  });

/** @type {(job: ImportReport) => void} */
const cancel = ({ id, written }) =>
  ask({
    title: `Cancel ${id}?`,
    verb: "Cancel the job",
    about: `It writes and deletes nothing more. ${
      written ? `What it wrote stays, unless you undo it: ${counted(written, "row")}.` : "It has written nothing."
    }`,
    danger: true,
    change: () => sendCancel(id),
  });

/** @type {(id: string) => Promise<string>} */
async function sendUndo(id) {
  await send("POST", path`v1/imports/${id}/undo`);
  return `Import ${id} is being undone.`;
}

/** @type {(job: ImportReport) => void} */
const undo = ({ id, state, created, changed, deleted }) =>
  ask({
    title: `Undo ${id}?`,
    verb: "Undo",
    about:
      (state === "done" || state === "cancelled" ? "" : "The job stops first. ") +
      "Its documents return to what they were. Any that was written again since stays as it is, and an erased " +
      "customer never comes back.",
    fields: facts({
      "Created, to be deleted": count(created),
      "Changed, to be put back": count(changed),
      "Deleted, to be restored": count(deleted),
    }),
    danger: true,
    change: () => sendUndo(id),
  });

/** @type {(job: ImportReport) => void} */
const undoAgain = ({ id, undo }) =>
  ask({
    title: `Undo ${id} again?`,
    verb: "Undo",
    about: `The last undo kept ${counted(undo?.kept ?? 0, "document")}. If a later import was the cause, and has been undone since, they now return to what they were.`,
    danger: true,
    change: () => sendUndo(id),
  });

/**
 * The buttons for what the job's state allows. In a list, each one's spoken name says which job it acts on.
 * @type {(job: ImportReport, inList?: boolean) => Child}
 */
export function actions(job, inList) {
  /** @type {(label: string, action: (job: ImportReport) => void, style: string) => View} */
  const offer = (label, action, style) =>
    button(label, () => action(job), { key: label, class: style, "aria-label": inList && `${label} ${job.id}` });
  const stoppable = ["open", "running"].includes(job.state) && job.phase !== "deleting" && !job.undo;
  return [
    job.state === "held" && [offer("Approve", approve, "primary"), offer("Cancel", cancel, "danger")],
    stoppable && offer("Stop", stop, "danger"),
    isInUndoWindow(job) && !job.undo && offer("Undo", undo, "danger"),
    isInUndoWindow(job) &&
      job.state === "undone" &&
      Boolean(job.undo?.kept) &&
      offer("Undo again", undoAgain, "danger"),
  ];
}
