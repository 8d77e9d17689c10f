import { h } from "../core/dom.js";
import { duration } from "../core/format.js";

const LEAST_SPAN_MS = 30_000;
/** Samples further apart than this were not watched between, and are not joined. */
const GAP_MS = 20_000;

/** @type {(samples: Sample[]) => number | null} */
function peak(samples) {
  const known = samples.flatMap(([, value]) => value ?? []);
  return known.length ? Math.max(...known) : null;
}

/** @type {(samples: Sample[]) => number} */
const span = (samples) => Math.max(LEAST_SPAN_MS, (samples.at(-1)?.[0] ?? 0) - (samples.at(0)?.[0] ?? 0));

/**
 * A line from zero to the peak, with the latest sample at the right.
 * @type {(samples: Sample[]) => View}
 */
export function plot(samples) {
  const [end, width, top] = [samples.at(-1)?.[0] ?? 0, span(samples), peak(samples) || 1];
  /** @type {string[][][]} */
  const runs = [];
  let joinUntil = 0;
  for (const [time, value] of samples) {
    if (value !== null) {
      if (time > joinUntil) runs.push([]);
      runs.at(-1)?.push([100 - (100 * (end - time)) / width, 100 - (100 * value) / top].map((n) => n.toFixed(2)));
    }
    joinUntil = value === null ? 0 : time + GAP_MS;
  }
  const line = runs.map((run) => `M${run[0]} L${run.join(" ")}`);
  const area = runs.map((run) => `M${run[0][0]},100 L${run.join(" ")} V100 Z`);
  return h(
    "svg",
    { class: "plot", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    h("path", { class: "area", d: area.join(" ") }),
    h("path", { class: "line", d: line.join(" ") }),
  );
}

/** @type {(title: string, samples: Sample[], format: import("../core/format.js").Format) => View} */
export const chart = (title, samples, format) =>
  h(
    "figure",
    { class: "panel chart", "aria-label": title },
    h("figcaption", {}, h("span", { class: "muted" }, title), h("strong", {}, format(samples.at(-1)?.[1]))),
    plot(samples),
    h(
      "small",
      { class: "bar muted" },
      h("span", {}, `Last ${duration(span(samples))}`),
      `Peak ${format(peak(samples))}`,
    ),
  );
