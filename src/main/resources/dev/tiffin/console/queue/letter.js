import { path, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { pretty } from "../core/json.js";
import { ask, dialogTitle, show } from "../ui/dialog.js";
import { block, button, facts } from "../ui/parts.js";

const SWEEPS = {
  Redrive: { past: "Redrove", about: "A redriven task runs again from attempt 1." },
  Discard: { past: "Discarded", about: "A discarded task is deleted for good." },
};

/** @type {(queue: string, verb: keyof typeof SWEEPS, choice: object, what: string) => void} */
export const confirmSweep = (queue, verb, choice, what) =>
  ask({
    title: `${verb} ${what}?`,
    verb,
    about: SWEEPS[verb].about,
    danger: verb === "Discard",
    async change() {
      let swept = 0;
      /** @type {{count: number, more: boolean, before?: string}} */
      let reply = { count: 0, more: true };
      // A node does as many as it has time for. `before` leaves out those that were redriven and have died again.
      while (reply.more) {
        const body = { ...choice, before: reply.before };
        reply = await send("POST", path`v1/queues/${queue}/dead/${verb.toLowerCase()}`, body);
        swept += reply.count;
      }
      return `${SWEEPS[verb].past} ${counted(swept, "dead letter")}.`;
    },
  });

/** @type {(title: string, content: string) => Child} */
const part = (title, content) => h("div", { class: "field" }, h("strong", {}, title), block(title, content));

/** @type {(queue: string, letter: DeadLetter) => void} */
export function inspect(queue, letter) {
  show((close) => {
    const sweep = (/** @type {keyof typeof SWEEPS} */ verb) => () => {
      close();
      confirmSweep(queue, verb, { ids: [letter.id] }, letter.id);
    };
    return h(
      "div",
      { class: "stack" },
      dialogTitle(`Dead letter ${letter.id}`),
      facts({
        Name: letter.name,
        Key: letter.key ?? "None",
        Attempts: letter.attempts,
        Submitted: new Date(letter.submitted_at).toLocaleString(),
        Died: new Date(letter.died_at).toLocaleString(),
      }),
      part("Error", letter.error ?? "None was given."),
      letter.payload_base64 === undefined
        ? part("Payload", pretty(letter.payload) || "None")
        : part("Payload, in Base64", letter.payload_base64),
      Object.keys(letter.headers).length > 0 && part("Headers", pretty(letter.headers)),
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
