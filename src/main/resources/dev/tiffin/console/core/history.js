// What the charts show: the figures that this tab has seen lately.
const KEPT_MS = 300_000;

/** @type {Map<string, Sample[]>} */
const series = new Map();

/** @type {(name: string) => Sample[]} */
export const samples = (name) => series.get(name) ?? [];

/** @type {(figures: [string, number | null][]) => void} */
export function record(figures) {
  const now = Date.now();
  for (const [name, value] of figures) series.set(name, [...samples(name), [now, value]]);
  for (const [name, all] of series) {
    while (all.length && all[0][0] < now - KEPT_MS) all.shift();
    if (!all.length) series.delete(name);
  }
}

/**
 * A counter's rise each second. It looks back a few seconds, because commits come in steps.
 * @type {(counter: Sample[]) => Sample[]}
 */
export const rates = (counter) =>
  counter.map(([time, value], index) => {
    const [then, before] = counter.slice(0, index).find(([earlier]) => time - earlier <= 7000) ?? [time, null];
    if (value === null || before === null || time === then) return [time, null];
    return [time, (Math.max(0, value - before) * 1000) / (time - then)];
  });
