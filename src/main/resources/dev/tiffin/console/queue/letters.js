import { attempt, path, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { control, onSubmit } from "../ui/fields.js";
import { Pager } from "../ui/pager.js";
import { button, empty, orProblem, panel, rowButton, text, when } from "../ui/parts.js";
import { redraw, refresh } from "../ui/screen.js";
import { table } from "../ui/table.js";
import { confirmSweep, inspect } from "./letter.js";

/** @type {() => import("./page.js").Tab} */
export function deadLetters() {
  const pager = new Pager();
  /** @type {Set<string>} */
  const picked = new Set();
  let name = "";

  const onsubmit = onSubmit((values) => {
    name = values.name ?? "";
    pager.rewind();
    refresh();
  });

  /** @type {(letter: DeadLetter) => Child} */
  function box({ id }) {
    const onchange = (/** @type {Event} */ event) => {
      if (control(event).checked) picked.add(id);
      else picked.delete(id);
      redraw();
    };
    return h("input", { type: "checkbox", "aria-label": `Select ${id}`, checked: picked.has(id), onchange });
  }

  /** The ticked letters, or else all that the list's filter matches. @type {(queue: string, filter: string) => Child} */
  function sweeps(queue, filter) {
    const [choice, label, what] = picked.size
      ? [{ ids: [...picked] }, `${picked.size} selected`, counted(picked.size, "dead letter")]
      : filter
        ? [{ name: filter }, "all matching", `every dead letter named ${filter}`]
        : [{ all: true }, "all", `every dead letter in ${queue}`];
    return [
      button(`Redrive ${label}`, () => confirmSweep(queue, "Redrive", choice, what)),
      button(`Discard ${label}`, () => confirmSweep(queue, "Discard", choice, what), { class: "danger" }),
    ];
  }

  /** @type {(queue: string, letters: DeadLetter[], none: Child) => Child} */
  const rows = (queue, letters, none) =>
    table(letters, (letter) => letter.id, none, [
      { title: "Select", cell: box },
      { title: "Id", cell: (letter) => text(letter.id) },
      { title: "Name", cell: (letter) => text(letter.name) },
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
    const filter = name;
    /** @type {Listing<DeadLetter> & {controls: Child} | import("../core/api.js").Problem} */
    const page = await attempt(pager.load(withQuery(path`v1/queues/${queue}/dead`, { name: filter })));
    const letters = "items" in page ? page.items : [];
    // An action must never reach a letter that is out of sight.
    for (const id of picked) if (!letters.some((letter) => letter.id === id)) picked.delete(id);
    const none = filter
      ? empty("No dead letter here has that name", "The name must match exactly.")
      : empty("No dead letters", "A task comes here when it fails for good.");
    const search = { type: "search", name: "name", value: filter, placeholder: "Task name", "aria-label": "Task name" };
    return () =>
      panel(
        "Dead letters",
        orProblem(page, ({ controls }) => [rows(queue, letters, none), controls]),
        h("form", { class: "row", onsubmit }, h("input", search), h("button", {}, "Search")),
        button("Refresh", refresh),
        letters.length > 0 && sweeps(queue, filter),
      );
  };
}
