import { api, newNamespace, unique } from "./api.js";
import { audit, expect, fact, follow, HOSTILE, press, region, row, SHOWN, submit, test, told } from "./fixtures.js";

const report = (job) => api("GET", `imports/${job}`);
const reaches = (job, state) => expect.poll(async () => (await report(job)).state).toBe(state);
const customers = (length, data) => Array.from({ length }, (_, index) => ({ customer_id: `c${index}`, data }));
const stored = async (name) => (await api("GET", `namespaces/${name}/documents`)).items.map(({ data }) => data);

/** Sends a whole job, and waits until it is in that state. */
async function run(query, rows, state) {
  const job = unique("export");
  await api("POST", `imports?${query}&job=${job}&first_row=1`, rows);
  await api("POST", `imports/${job}/finish`, { rows: rows.length });
  await reaches(job, state);
  return job;
}

/** A namespace of ten documents. */
async function filled(settings) {
  const name = await newNamespace({}, settings);
  await run(`namespace=${name}`, customers(10, { n: 1, [HOSTILE]: true }), "done");
  return name;
}

test("a held snapshot is noticed from the first page, approved, and undone", async ({ page }) => {
  const name = await filled();
  const job = await run(`namespace=${name}&mode=snapshot&max_deleted=0.250`, customers(4, { n: 2 }), "held");
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Imports 1 held" })).toBeVisible();
  await expect(page.getByText("1 import is held.")).toBeVisible();
  await audit(page, "held-notice");
  await follow(page, "See why");
  await expect(row(region(page, "Waiting for approval"), job)).toContainText((await report(job)).reason.slice(1));
  await expect(row(region(page, "Jobs"), job)).toContainText(`Snapshot of ${name}Held`);
  await audit(page, "held-list");

  await follow(region(page, "Waiting for approval"), job);
  await expect(fact(page, "Would be deleted")).toHaveText("6");
  await expect(fact(page, "Changed")).toHaveText("4");
  await expect(row(region(page, "Documents"), "img src").getByRole("cell").last()).toHaveText("4");
  await expect(fact(page, "Mode")).toHaveText("Snapshot");
  await expect(fact(page, "Sent by")).toHaveText("admin");
  await expect(fact(page, "Held if it deletes over")).toHaveText("25%");
  await audit(page, "held-job");
  await press(page, "Approve");
  await expect(fact(page.getByRole("dialog"), "Would be deleted")).toHaveText("6");
  await audit(page, "approve");
  expect(await stored(name)).toHaveLength(10);
  await submit(page, "Approve");
  await expect(fact(page, "Deleted")).toHaveText("6");
  await expect(page.getByRole("link", { name: "Imports", exact: true })).toBeVisible();
  await expect(page.getByText("Done", { exact: true })).toBeVisible();
  expect(await stored(name)).toEqual(Array(4).fill({ n: 2 }));

  await api("PUT", `customers/c0/metadata/${name}`, { n: 3 });
  await press(page, "Undo");
  await expect(fact(page.getByRole("dialog"), "Deleted, to be restored")).toHaveText("6");
  await audit(page, "undo");
  await submit(page, "Undo");
  await expect(page.getByText("Undone", { exact: true })).toBeVisible();
  await expect(region(page, "Undo").getByRole("definition")).toHaveText(["9", "1", "admin"]);
  await expect(page.getByRole("button", { name: "Undo" })).toHaveText("Undo again");
  await page.emulateMedia({ colorScheme: "dark" });
  await audit(page, "undone-dark");
  expect((await stored(name)).map(({ n }) => n).sort()).toEqual([...Array(9).fill(1), 3]);
  await press(page, "Undo again");
  await expect(page.getByRole("dialog")).toContainText("kept 1 document.");
  await submit(page, "Undo");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await reaches(job, "undone");
});

test("a job that would clear a field shows which, and is cancelled from the list", async ({ page }) => {
  const name = await filled({ max_cleared: 0.5 });
  const job = await run(`namespace=${name}`, customers(8, { n: 1 }), "held");
  await page.goto("/#/imports");
  await press(page, `Approve ${job}`);
  await expect(row(page.getByRole("dialog"), "img src").getByRole("cell")).toHaveText([
    `/${SHOWN.replaceAll("/", "~1")}`,
    "8",
  ]);
  await audit(page, "approve-cleared");
  await page.keyboard.press("Escape");
  await press(page, `Cancel ${job}`);
  await expect(page.getByRole("dialog")).toContainText("It has written nothing.");
  await submit(page, "Cancel the job");
  await told(page, `Import ${job} is cancelled.`);
  await expect(region(page, "Waiting for approval")).toHaveCount(0);
  expect(await stored(name)).toEqual(Array(10).fill({ n: 1, [HOSTILE]: true }));
});

test("a yes to one hold does not approve the next", async ({ page }) => {
  const name = await filled({ max_cleared: 0.5 });
  const job = await run(`namespace=${name}&mode=snapshot`, customers(4, { n: 1 }), "held");
  await page.goto(`/#/imports/${job}`);
  await press(page, "Approve");
  await expect(page.getByRole("dialog")).toContainText("held again if they are over 10%");
  await api("POST", `imports/${job}/approve`);
  await expect.poll(() => report(job)).toMatchObject({ state: "held", preview: { deleted: 6 } });
  await submit(page, "Approve");
  await expect(page.getByRole("alert")).toContainText(`Someone else has changed import ${job}`);
  expect((await report(job)).state).toBe("held");
  await page.keyboard.press("Escape");
  await expect(fact(region(page, "Waiting for approval"), "Would be deleted")).toHaveText("6");
  await press(page, "Undo");
  await expect(page.getByRole("dialog")).toContainText("The job stops first.");
  await page.keyboard.press("Escape");
  await press(page, "Approve");
  await submit(page, "Approve");
  await reaches(job, "done");
});

test("a phase shows with or without a total, and an older job's report has no undo", async ({ page }) => {
  const job = await run(`namespace=${await newNamespace({})}`, customers(2, {}), "done");
  const { id, rows, written, unchanged, stale, rejected, pending, skipped, began_at } = await report(job);
  const older = { id, state: "done", rows, written, unchanged, stale, rejected, pending, skipped, began_at };
  let json = { ...older, state: "running", phase: "finding_absent", progress: { done: 1200 } };
  await page.route(`**/v1/imports/${job}`, (route) => route.fulfill({ json }));
  await page.goto(`/#/imports/${job}`);
  await expect(region(page, "Progress")).toContainText("1,200 read, finding absent documents");
  await expect(page.getByRole("button", { name: "Stop" })).toBeVisible();
  await audit(page, "finding-absent");
  json = { ...json, phase: "deleting", progress: { done: 30, total: 120 } };
  await expect(region(page, "Progress")).toContainText("25% deleting absent documents");
  await expect(page.getByRole("button", { name: "Stop" })).toHaveCount(0);
  json = older;
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", "100");
  await expect(fact(page, "Time to undo ends")).toHaveText("It can't be undone");
  await expect(region(page, "Documents")).toHaveCount(0);
});
