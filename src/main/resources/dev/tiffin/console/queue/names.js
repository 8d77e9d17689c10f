import { pretty } from "../core/json.js";
import { act, ask } from "../ui/dialog.js";
import { checkbox, input } from "../ui/fields.js";
import { badge, button, empty, panel, rowButton, text } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { patch } from "./actions.js";

export const RATE = {
  type: "number",
  min: 0,
  step: "any",
  placeholder: "None",
  hint: "Tasks a second, for the whole fleet.",
};

/** @type {(queue: Queue) => void} */
const addRule = (queue) =>
  ask({
    title: "Hold back one task name",
    verb: "Save",
    fields: [
      input("name", "Task name", { required: true }),
      input("rate", "Rate limit", RATE),
      checkbox("paused", "Paused", false),
    ],
    async change({ name = "", rate, paused }) {
      if (!rate && !paused) throw new Error("Give a rate limit, or tick Paused.");
      await patch(queue, { names: { [name]: { paused: Boolean(paused), rate_limit: rate ? Number(rate) : null } } });
      return `Task ${name} is ${paused ? "paused" : "limited"}.`;
    },
  });

/** @type {(queue: Queue, name: string) => unknown} */
const removeRule = (queue, name) =>
  act(async () => {
    await patch(queue, { names: { [name]: null } });
    return `Task ${name} is no longer held back.`;
  });

/** @type {(queue: Queue) => Child} */
export function nameRules(queue) {
  const none = empty("No rules", "A rule pauses or limits one task name while the rest of the queue flows.");
  return panel(
    "Rules by task name",
    table(Object.entries(queue.names ?? {}), ([name]) => name, none, [
      { title: "Task name", cell: ([name]) => text(name) },
      { title: "State", cell: ([, rule]) => badge("warn", rule.paused ? "paused" : "limited") },
      { title: "Rate limit", cell: ([, rule]) => (rule.rate_limit ? `${pretty(rule.rate_limit)}/s` : "None") },
      { title: "Actions", kind: "actions", cell: ([name]) => rowButton("Remove", name, () => removeRule(queue, name)) },
    ]),
    button("Add rule", () => addRule(queue)),
  );
}
