// What an import did to documents, or would do.
import { h } from "../core/dom.js";
import { count, share } from "../core/format.js";
import { facts, text } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** The greatest loss first. @type {(lost: Record<string, number> | undefined, heading: string) => Child} */
export const lostFields = (lost, heading) =>
  table(
    Object.entries(lost ?? {}).sort(([, a], [, b]) => b - a),
    ([field]) => field,
    null,
    [
      { title: "Field", cell: ([field]) => text(field) },
      { title: heading, kind: "number", cell: ([, documents]) => count(documents) },
    ],
  );

/** What approving a held job would do. @type {(job: ImportReport) => Child} */
export const preview = ({ preview, mode, pending, max_deleted }) =>
  preview && [
    facts({
      "Would be created": count(preview.created),
      "Would be changed": count(preview.changed),
      "Would be deleted": count(preview.deleted),
    }),
    lostFields(preview.lost_fields, "Documents that would lose it"),
    // A snapshot looks for absent documents only once its rows are written, so these counts leave them out.
    mode === "snapshot" &&
      pending > 0 &&
      h(
        "p",
        {},
        `It would then delete the documents that it doesn't name, or be held again if they are over ${share(max_deleted)}.`,
      ),
  ];
