import { attempt, path, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { control } from "../ui/fields.js";
import { Pager } from "../ui/pager.js";
import { button, empty, orProblem, panel, rowButton, text, when } from "../ui/parts.js";
import { redraw, refresh } from "../ui/screen.js";
import { table } from "../ui/table.js";
import { TaskFilters } from "./filters.js";
import { inspect } from "./letter.js";
import { confirmMatching, confirmNamed } from "./letter-actions.js";

/** @type {() => import("./page.js").Tab} */
export function deadLetters() {
  const pager = new Pager();
  /** @type {Set<string>} The refs of the ticked letters. */
  const picked = new Set();
  const filters = new TaskFilters({ errors: true, onSearch: () => pager.rewind() });

  /** @type {(letter: DeadLetter) => Child} */
  function box({ id, ref }) {
    const onchange = (/** @type {Event} */ event) => {
      if (control(event).checked) picked.add(ref);
      else picked.delete(ref);
      redraw();
    };
    return h("input", { type: "checkbox", "aria-label": `Select ${id}`, checked: picked.has(ref), onchange });
  }

  /**
   * For the ticked letters, or else all that the list's filter matches. A node can sweep only by name, so under any
   * other filter it is for the letters that are shown.
   * @type {(queue: string, letters: DeadLetter[], query: Values, listedAt: string) => Child}
   */
  function sweeps(queue, letters, { name = "", ...others }, listedAt) {
    const shown = Object.keys(others).length ? letters.map(({ ref }) => ref) : [];
    const refs = picked.size ? [...picked] : shown;
    const all = name ? "all matching" : "all";
    const label = refs.length ? `${refs.length} ${picked.size ? "selected" : "shown"}` : all;
    const sweep = (/** @type {import("./letter-actions.js").Verb} */ verb) => () =>
      refs.length
        ? confirmNamed(queue, verb, refs, counted(refs.length, "dead letter"))
        : confirmMatching(queue, verb, name, listedAt);
    return [
      button(`Redrive ${label}`, sweep("Redrive")),
      button(`Discard ${label}`, sweep("Discard"), { class: "danger" }),
    ];
  }

  /** @type {(queue: string, letters: DeadLetter[], none: Child) => Child} */
  const rows = (queue, letters, none) =>
    table(letters, (letter) => letter.ref, none, [
      { title: "Select", cell: box },
      { title: "Id", cell: (letter) => text(letter.id) },
      { title: "Name", cell: (letter) => text(letter.name) },
      { title: "Group", cell: (letter) => text(letter.group) },
      { title: "Error", cell: (letter) => text(letter.error) },
      { title: "Attempts", kind: "number", cell: (letter) => letter.attempts },
      { title: "Died", cell: (letter) => when(letter.died_at) },
      {
        title: "Actions",
        kind: "actions",
        cell: (letter) => rowButton("Inspect", letter.id, () => inspect(queue, letter)),
      },
    ]);

  return async (queue) => {
    const query = filters.query();
    /** @type {Paged<DeadLetter> & {as_of?: string} | import("../core/api.js").Problem} */
    const page = await attempt(pager.load(withQuery(path`v1/queues/${queue}/dead`, query)));
    const letters = "items" in page ? page.items : [];
    // An action must never reach a letter that is out of sight.
    for (const ref of picked) if (!letters.some((letter) => letter.ref === ref)) picked.delete(ref);
    const none = Object.keys(query).length
      ? empty("No dead letter matches", "A name, id, key or group must match exactly.")
      : empty("No dead letters", "A task comes here when it fails for good.");
    return () =>
      panel(
        "Dead letters",
        [
          filters.form("Find dead letters"),
          orProblem(page, ({ controls, whenEmpty }) => [rows(queue, letters, whenEmpty ?? none), controls]),
        ],
        button("Refresh", refresh),
        letters.length > 0 && sweeps(queue, letters, query, ("items" in page && page.as_of) || ""),
      );
  };
}
