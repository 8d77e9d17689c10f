// Takes docs/console.png. It fills an empty node with a minute of made-up work.
import { setTimeout as sleep } from "node:timers/promises";
import { api } from "./api.js";
import { expect, row, test } from "./fixtures.js";

const SECONDS = 60;
const wave = (mean, swing, period) => (second) => Math.round(mean + swing * Math.sin((2 * Math.PI * second) / period));

const QUEUES = {
  orders: { owner: "checkout", arrive: wave(60, 45, 26), workers: 3, credits: 12, ms: 500 },
  payments: { owner: "payments", arrive: wave(22, 10, 17), workers: 2, credits: 16, ms: 700, failing: 90 },
  "courier-dispatch": {
    owner: "logistics",
    arrive: (second) => (second % 40 === 8 ? 700 : 10),
    workers: 2,
    credits: 10,
    ms: 500,
  },
  notifications: { owner: "growth", arrive: wave(30, 25, 35), workers: 1, credits: 20, ms: 500, failing: 400 },
  "menu-sync": { owner: "merchants", arrive: wave(4, 3, 20), workers: 0 },
  reports: { owner: "finance", arrive: (second) => (second % 15 ? 0 : 6), workers: 1, credits: 2, paused: true },
  "search-index": { owner: "discovery", arrive: () => 0, workers: 1, credits: 8 },
};

test("the picture in the README", async ({ page, attach }) => {
  for (const [name, { owner, paused, workers, credits, ms, failing }] of Object.entries(QUEUES)) {
    await api("PUT", `queues/${name}`, { owner, paused, partitions: 4 });
    let seen = 0;
    const answer = () =>
      sleep(ms, ++seen % failing === 0 ? { outcome: "fail", error: "refused" } : { outcome: "done" });
    for (let i = 0; i < workers; i++) await attach(name, answer, { credits });
  }
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("/");
  for (let second = 0; second < SECONDS; second++) {
    const submits = Object.entries(QUEUES)
      .filter(([, { arrive }]) => arrive(second))
      .map(([name, { arrive }]) =>
        api("POST", `queues/${name}/tasks`, Array(arrive(second)).fill({ name: "process" })),
      );
    await Promise.all([sleep(1000), ...submits]);
  }
  await expect(row(page, "menu-sync")).toContainText("No workers");
  await page.screenshot({ path: "docs/console.png" });
});
