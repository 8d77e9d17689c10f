import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { pretty } from "../core/json.js";
import { act, ask } from "../ui/dialog.js";
import { input } from "../ui/fields.js";
import { button, empty, orProblem, panel, rowButton } from "../ui/parts.js";
import { table } from "../ui/table.js";

/**
 * A PUT replaces every rule, so the change is made to the rules as they are now, not as the page shows them.
 * @type {(old: Rule | undefined, change: (rules: Rule[], index: number) => unknown) => Promise<string>}
 */
async function rewrite(old, change) {
  /** @type {{rules: Rule[]}} */
  const { rules } = await get("v1/routing");
  const index = old ? rules.findIndex((rule) => pretty(rule) === pretty(old)) : rules.length;
  if (index < 0) throw new Error("Someone has changed or removed this rule meanwhile.");
  change(rules, index);
  await send("PUT", "v1/routing", { rules });
  return "The routing is changed.";
}

/** @type {(old?: Rule) => void} */
const edit = (old) =>
  ask({
    title: old ? "Change the rule" : "New rule",
    verb: "Save",
    fields: [
      input("match", "Task names", { required: true, value: old?.match, hint: "Like shop.tasks.*" }),
      input("percent", "Percent to Tiffin", {
        type: "number",
        required: true,
        min: 0,
        max: 100,
        step: "any",
        value: pretty(old?.percent),
      }),
    ],
    change: ({ match = "", percent }) =>
      rewrite(old, (rules, index) => rules.splice(index, 1, { match, percent: Number(percent) })),
  });

/** @type {(rule: Rule) => void} */
const remove = (rule) =>
  ask({
    title: `Remove ${rule.match}?`,
    verb: "Remove",
    about: "Its tasks follow the next rule that matches, or else stay on Celery's own broker.",
    danger: true,
    change: () => rewrite(rule, (rules, index) => rules.splice(index, 1)),
  });

/** @type {(rule: Rule) => unknown} */
const raise = (rule) =>
  act(() => rewrite(rule, (rules, index) => rules.splice(Math.max(0, index - 1), 0, ...rules.splice(index, 1))));

/** @type {(rules: Rule[]) => Child} */
const rows = (rules) =>
  table(rules, ({ match }) => match, empty("No rules", "Every Celery task stays on its own broker."), [
    { title: "Task names (the first match wins)", cell: ({ match }) => h("code", { class: "text" }, match) },
    {
      title: "Sent to Tiffin",
      cell: ({ percent }) => [
        h("progress", { value: pretty(percent), max: 100, "aria-hidden": "true" }),
        `${pretty(percent)}%`,
      ],
    },
    {
      title: "Actions",
      kind: "actions",
      cell: (rule) => [
        rule !== rules[0] && rowButton("Move up", rule.match, () => raise(rule)),
        rowButton("Edit", rule.match, () => edit(rule)),
        rowButton("Remove", rule.match, () => remove(rule)),
      ],
    },
  ]);

/** @type {(routing: {rules: Rule[]} | import("../core/api.js").Problem) => Child} */
export const celeryRules = (routing) =>
  panel(
    "Celery tasks",
    orProblem(routing, ({ rules }) => rows(rules)),
    button("New rule", () => edit()),
  );
