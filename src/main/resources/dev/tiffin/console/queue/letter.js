import { h } from "../core/dom.js";
import { dialogTitle, show } from "../ui/dialog.js";
import { button, facts } from "../ui/parts.js";
import { confirmNamed } from "./letter-actions.js";
import { localTime, part, taskFacts, taskParts } from "./task.js";

/** @type {(queue: string, letter: DeadLetter) => void} */
export function inspect(queue, letter) {
  show((close) => {
    const sweep = (/** @type {import("./letter-actions.js").Verb} */ verb) => () => {
      close();
      confirmNamed(queue, verb, [letter.ref], letter.id);
    };
    return h(
      "div",
      { class: "stack" },
      dialogTitle(`Dead letter ${letter.id}`),
      facts({ ...taskFacts(letter), Died: localTime(letter.died_at) }),
      part("Error", letter.error ?? "None was given."),
      taskParts(letter),
      h(
        "footer",
        { class: "row" },
        button("Close", close),
        button("Discard", sweep("Discard"), { class: "danger" }),
        button("Redrive", sweep("Redrive"), { class: "primary" }),
      ),
    );
  });
}
