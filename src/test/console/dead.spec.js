import { api, newQueue } from "./api.js";
import { audit, expect, HOSTILE, press, row, SHOWN, submit, test, told } from "./fixtures.js";

test("dead letters are inspected, paged, redriven and discarded", async ({ page, attach }) => {
  const name = await newQueue();
  const dead = async () => (await api("GET", `queues/${name}/dead`)).items.map(({ id }) => id);
  const done = [];
  let broken = true;
  await attach(name, ({ id }) => {
    if (broken) return { outcome: "fail", error: HOSTILE };
    done.push(id);
    return { outcome: "done" };
  });
  await api("POST", `queues/${name}/tasks`, '{"id": "a", "name": "charge", "payload": [12345678901234567890, 19.90]}');
  await api("POST", `queues/${name}/tasks`, [
    { id: "b", name: "charge", payload_base64: "AAEC" },
    { id: "c", name: "charge" },
    ...Array.from({ length: 50 }, (_, index) => ({ id: `m${10 + index}`, name: "mail" })),
  ]);
  await expect.poll(dead).toHaveLength(53);
  broken = false;

  await page.goto("/#/dead");
  await expect(row(page, name)).toContainText("53");
  await page.getByRole("link", { name }).click();
  await press(page, "Inspect a");
  await expect(page.getByRole("group", { name: "Payload" })).toHaveText("[ 12345678901234567890, 19.90 ]");
  await expect(page.getByRole("group", { name: "Error" })).toHaveText(SHOWN);
  await audit(page, "dead-letter");
  await submit(page, "Redrive");
  await submit(page, "Redrive");
  await expect.poll(() => done).toEqual(["a"]);

  await page.getByLabel("Select b").check();
  await press(page, "Next");
  await expect(page.getByRole("checkbox", { name: "Select" })).toHaveCount(2);
  await expect(page.getByRole("button", { name: "Discard all" })).toBeVisible();
  await page.getByRole("searchbox").fill("mail");
  await press(page, "Search");
  await press(page, "Discard all matching");
  await submit(page, "Discard");
  await told(page, "Discarded 50 dead letters.");

  await page.getByRole("searchbox").fill("");
  await press(page, "Search");
  await page.getByLabel("Select b").check();
  await audit(page, "dead-letters");
  await press(page, "Discard 1 selected");
  await submit(page, "Discard");
  await expect.poll(dead).toEqual(["c"]);
  await press(page, "Redrive all");
  await submit(page, "Redrive");
  await expect(page.getByText("No dead letters")).toBeVisible();
  await expect.poll(() => done).toEqual(["a", "c"]);
  await expect(page.getByRole("heading", { level: 1 })).toBeFocused();
});

test("a redrive that takes two calls leaves a task that died again between them", async ({ page, attach }) => {
  const name = await newQueue();
  const submitted = async () => (await api("GET", `queues/${name}/dead`)).items.map((letter) => letter.submitted_at);
  await attach(name, () => ({ outcome: "fail" }));
  await api("POST", `queues/${name}/tasks`, { name: "charge" });
  await expect.poll(submitted).toHaveLength(1);
  const outOfTime = async (route) => {
    const json = await (await route.fetch()).json();
    await expect.poll(submitted).toHaveLength(1);
    await route.fulfill({ json: { ...json, more: true } });
  };
  await page.route("**/dead/redrive", outOfTime, { times: 1 });

  await page.goto("/#/dead");
  await page.getByRole("link", { name }).click();
  await press(page, "Redrive all");
  await submit(page, "Redrive");
  await told(page, "Redrove 1 dead letter.");
});
