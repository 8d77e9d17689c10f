import { Problem } from "../core/api.js";
import { h } from "../core/dom.js";
import { capital, duration } from "../core/format.js";

/** @type {(title: string, about: Child, ...actions: Child[]) => View} */
export const heading = (title, about, ...actions) =>
  h(
    "div",
    { class: "bar" },
    h("div", {}, h("h1", { tabindex: -1 }, title), about ? h("p", { class: "muted" }, about) : null),
    h("div", { class: "row" }, actions),
  );

/** @type {(title: string, body: Child, ...actions: Child[]) => View} */
export const panel = (title, body, ...actions) =>
  h(
    "section",
    { class: "panel", key: title, "aria-label": title },
    h("div", { class: "bar" }, h("h2", {}, title), h("div", { class: "row" }, actions)),
    body,
  );

/** @type {(label: string, onclick: () => unknown, props?: Props) => View} */
export const button = (label, onclick, props) => h("button", { type: "button", onclick, ...props }, label);

/**
 * One of a column of like buttons. Its spoken name says which row it acts on.
 * @type {(label: string, subject: string, onclick: () => unknown) => View}
 */
export const rowButton = (label, subject, onclick) => button(label, onclick, { "aria-label": `${label} ${subject}` });

/** @type {(label: Child, ...segments: string[]) => View} */
export const link = (label, ...segments) => h("a", { href: address(...segments) }, label);

/** @type {(...segments: string[]) => string} */
export const address = (...segments) => `#/${segments.map(encodeURIComponent).join("/")}`;

/** @type {(tone: Tone, label: string) => View} */
export const badge = (tone, label) => h("span", { class: `badge ${tone}` }, capital(label));

/** @type {(tone: Tone, ...content: Child[]) => View} */
export const notice = (tone, ...content) => h("p", { class: `notice ${tone}` }, content);

/** @type {(value: string | null | undefined) => View} */
export const text = (value) => h("span", { class: value ? "text" : "muted" }, value || "–");

/** @type {(label: string, content: string) => View} */
export const block = (label, content) => h("pre", { tabindex: 0, role: "group", "aria-label": label }, content);

/** @type {(time: string | undefined) => View} */
export function when(time) {
  if (!time) return text(null);
  const ms = Date.now() - Date.parse(time);
  return h("time", { datetime: time, title: time }, ms < -1000 ? `in ${duration(ms)}` : `${duration(ms)} ago`);
}

/** @type {(pairs: Record<string, Child>) => View} */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    Object.entries(pairs).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** @type {(...content: Child[]) => View} */
export const padded = (...content) => h("div", { class: "padded stack" }, content);

/** @type {(title: string, advice: string, command?: string) => View} */
export const empty = (title, advice, command) =>
  h(
    "div",
    { class: "empty" },
    h("strong", {}, title),
    h("p", { class: "muted" }, advice),
    command ? h("code", {}, command) : null,
  );

/** @type {(failure: unknown, remark?: string) => View} */
export function problem(failure, remark) {
  const message = failure instanceof Error ? failure.message : String(failure);
  const faults = failure instanceof Problem ? failure.errors.filter(({ detail }) => !message.includes(detail)) : [];
  const items = faults.map(({ pointer, detail }) => h("li", {}, h("code", {}, pointer), ` ${detail}`));
  // The node's advice is for those who call it over HTTP.
  const sentence = message.replace(/with PUT \/v1\/queues\/.*/, "on the Queues page");
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    // A message that starts with a field's name or pointer keeps its case.
    h("p", {}, sentence.replace(/^(a|an|the|there|this|no) /, capital)),
    items.length > 0 && h("ul", {}, items),
    remark ? h("p", {}, remark) : null,
  );
}

/**
 * Draws what `attempt` gave.
 * @type {<T>(result: T | Problem, view: (value: T) => Child) => Child}
 */
export const orProblem = (result, view) => (result instanceof Problem ? padded(problem(result)) : view(result));
