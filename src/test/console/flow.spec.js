import { api, newQueue, unique } from "./api.js";
import { audit, expect, follow, HOSTILE, press, region, row, SHOWN, submit, test, told } from "./fixtures.js";

test("tomorrow's tasks are found, inspected, run now and cancelled", async ({ page, attach }) => {
  const name = await newQueue();
  const ran = [];
  await attach(name, ({ id }) => ran.push(id) && { outcome: "done" });
  await api("POST", `queues/${name}/tasks`, [
    { id: HOSTILE, name: "remind", delay: "1d", priority: "high", group: HOSTILE, on_dead: { name: "apologise" } },
    { id: "next-week", name: "remind", delay: "7d" },
  ]);
  await page.goto("/");
  await expect(row(page, name)).toContainText("Scheduled");
  await follow(page, `2 delayed in ${name}`);
  await expect(row(page, "remind")).toHaveCount(2);

  await page.getByLabel("Due before").fill(new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 16));
  await press(page, "Search");
  await expect(row(page, "remind").getByRole("cell")).toContainText([SHOWN, "remind", SHOWN, "High"]);
  await expect(row(page, "next-week")).toHaveCount(0);
  await audit(page, "scheduled");
  await press(page, `Inspect ${HOSTILE}`);
  await expect(page.getByRole("group", { name: "When it dies" })).toContainText("apologise");
  await press(page, "Close");
  await press(page, `Run now ${HOSTILE}`);
  await submit(page, "Run now");
  await expect.poll(() => ran).toEqual([HOSTILE]);

  await page.getByLabel("Due before").fill("");
  await press(page, "Search");
  await press(page, "Cancel next-week");
  await submit(page, "Cancel the task");
  await told(page, "Task next-week is cancelled.");
  await expect(page.getByText("No task is scheduled")).toBeVisible();
});

test("a search that has found nothing yet is not shown as an empty queue", async ({ page }) => {
  const name = await newQueue();
  await api("POST", `queues/${name}/tasks`, { id: "far-down", name: "charge" });
  const searching = (route) => setTimeout(() => route.fulfill({ json: { items: [], next: "on" } }), 300);
  await page.route("**/tasks?*", searching);
  await page.goto(`/#/queues/${name}/queued`);
  await expect(page.getByText("Nothing found so far")).toBeVisible();
  await page.route("**/tasks?*", (route) => route.continue({ url: route.request().url().replace("&cursor=on", "") }));
  await press(page, "Next");
  await expect(row(page, "far-down")).toBeVisible();
});

test("caps and weights are set, and the backlog shows by priority, group and cap", async ({ page, attach }) => {
  const name = await newQueue();
  await page.goto(`/#/queues/${name}/settings`);
  await press(page, "Edit");
  await submit(page, "Save", { Concurrency: "50" });
  await press(page, "Add rule");
  await submit(page, "Save", { "Task name": "mail", Concurrency: "3" });
  await told(page, "Task mail is limited to 3 at once.");
  await press(page, "Set limits");
  await submit(page, "Save", { Concurrency: "1" });
  await press(page, "Add weight");
  await submit(page, "Save", { Group: HOSTILE, Weight: "2.5" });
  await expect(row(page, SHOWN)).toContainText("2.5");
  await audit(page, "groups");
  expect(await api("GET", `queues/${name}`)).toMatchObject({
    concurrency: 50,
    names: { mail: { concurrency: 3 } },
    groups: { concurrency: 1, weights: { [HOSTILE]: 2.5 } },
  });
  await press(page, `Remove the weight of ${HOSTILE}`);
  await expect(row(page, SHOWN)).toHaveCount(0);

  await api("POST", `queues/${name}/tasks`, [
    ...Array(8).fill({ name: "charge", group: HOSTILE, priority: "low" }),
    ...Array(3).fill({ name: "charge", group: "quiet", priority: "high" }),
  ]);
  await attach(name, () => new Promise(() => {}));
  await follow(page, "Activity");
  await expect(row(page, "Each group's concurrency").getByRole("cell").last()).toHaveText("9");
  await expect(page.getByText("Capped")).toBeVisible();
  await expect(row(region(page, "Waiting by priority"), "Low").getByRole("cell").nth(1)).toHaveText("7");
  await expect(row(region(page, "Largest groups"), SHOWN).getByRole("cell")).toHaveText([SHOWN, "7", "1"]);
  await audit(page, "backlog");

  const running = region(page, "Oldest running tasks");
  await expect(row(running, "charge")).toHaveCount(2);
  await running.getByLabel("Group").fill("quiet");
  await press(running, "Search");
  await expect(row(running, "charge")).toHaveText([/quiet/]);
  await follow(page, SHOWN);
  await expect(page.getByLabel("Group")).toHaveValue(HOSTILE);
  // The eighth is running.
  await expect(row(page, SHOWN)).toHaveCount(7);
  await expect(row(page, "quiet")).toHaveCount(0);
});

test("a discard under a filter takes only the letters that are shown", async ({ page, attach }) => {
  const name = await newQueue();
  const dead = async () => (await api("GET", `queues/${name}/dead`)).items.map(({ id }) => id);
  await attach(name, ({ id }) => ({ outcome: "fail", error: `the card was ${id}` }));
  await api("POST", `queues/${name}/tasks`, [
    { id: "declined", name: "charge" },
    { id: "stolen", name: "charge" },
  ]);
  await expect.poll(dead).toHaveLength(2);
  await page.goto(`/#/queues/${name}/dead`);
  await page.getByLabel("Error contains").fill("was stolen");
  await press(page, "Search");
  await press(page, "Discard 1 shown");
  await submit(page, "Discard");
  await expect.poll(dead).toEqual(["declined"]);
});

test("a batch is followed and abandoned", async ({ page, attach }) => {
  const [name, id] = [await newQueue(), unique(HOSTILE)];
  const batch = `batches/${encodeURIComponent(id)}`;
  await attach(name, (task) => ({ outcome: task.id }));
  // biome-ignore lint/suspicious/noThenProperty: it is the field's name, and no function
  await api("PUT", batch, { then: { queue: name, name: "report" } });
  await api(
    "POST",
    `queues/${name}/tasks`,
    ["done", "fail"].map((outcome) => ({ id: outcome, name: "mail", batch: id })),
  );
  await api("POST", `${batch}/close`, { tasks: 3 });
  await page.goto("/#/batches");
  await expect(row(page, name).getByRole("cell")).toContainText([SHOWN, "Closed", "2 of 3", "1", "1", name]);
  await audit(page, "batches");
  await page.getByLabel("State").selectOption("open");
  await expect(row(page, name)).toHaveCount(0);
  await page.getByRole("searchbox").fill(id);
  await press(page, "Look up");
  await press(page, "Abandon");
  await submit(page, "Abandon");
  await expect(page.getByText("Abandoned", { exact: true })).toBeVisible();
  await audit(page, "batch");
  expect((await api("GET", batch)).state).toBe("abandoned");
});
