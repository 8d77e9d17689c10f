import { api, newNamespace, unique } from "./api.js";
import { audit, expect, fact, follow, HOSTILE, press, SHOWN, submit, test, told } from "./fixtures.js";

const version = (page, number) => page.getByRole("article", { name: `Version ${number}`, exact: true });

async function lookUp(page, id) {
  await page.goto("/#/customers");
  await page.getByRole("searchbox").fill(id);
  await press(page, "Look up");
}

test("a document's history shows who changed which field, with its digits and its text", async ({ page }) => {
  const [name, id] = [await newNamespace({}, { history: "30d" }), unique(HOSTILE)];
  const target = `customers/${encodeURIComponent(id)}/metadata/${name}`;
  await api(
    "PUT",
    target,
    '{"n": 9007199254740992, "home": {"city": "Pune", "a/b": null}, "tags": [1, 2], "same": 1.10}',
  );
  const data = `{"same": 1.10, "n": 9007199254740993, "home": {"city": ${JSON.stringify(HOSTILE)}}, "tags": [1, 2.50], "constructor": []}`;
  const { id: job } = await api(
    "POST",
    `imports?namespace=${name}`,
    `[{"customer_id": ${JSON.stringify(id)}, "data": ${data}}]`,
  );
  await expect.poll(async () => (await api("GET", `imports/${job}`)).written).toBe(1);

  await lookUp(page, id);
  await press(page, `History in ${name}`);
  await expect(version(page, 2).getByRole("cell")).toHaveText([
    ...["/n", "9007199254740992", "9007199254740993"],
    ...["/home/city", '"Pune"', `"${SHOWN.replaceAll('"', '\\"')}"`],
    ...["/home/a~1b", "null", "absent"],
    ...["/tags/1", "2", "2.50"],
    ...["/constructor", "absent", "[]"],
  ]);
  await expect(version(page, 2)).toContainText(`by admin in the import ${job}`);
  await expect(version(page, 1)).toContainText("by admin");
  await expect(version(page, 1).getByRole("group")).toContainText('"same": 1.10');
  await version(page, 2).scrollIntoViewIfNeeded();
  await audit(page, "history");
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await version(page, 2).scrollIntoViewIfNeeded();
  await audit(page, "history-phone-dark");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(390);
  await follow(version(page, 2), job);
  await expect(fact(page, "Changed")).toHaveText("1");
});

test("a deleted document's history is found, and read to its start", async ({ page }) => {
  const [name, id] = [await newNamespace({}, { history: "30d" }), unique("gone")];
  for (let n = 1; n <= 12; n++) await api("PUT", `customers/${id}/metadata/${name}`, { n });
  await api("DELETE", `customers/${id}/metadata/${name}`);

  await lookUp(page, id);
  await page.getByLabel("give its namespace").fill("absent");
  await press(page, "Show its history");
  await expect(page.getByRole("alert")).toContainText("absent");
  await page.getByLabel("give its namespace").fill(name);
  await press(page, "Show its history");
  await expect(page.getByRole("article")).toHaveCount(10);
  await expect(version(page, 13)).toContainText("Deleted");
  await expect(version(page, 4).getByRole("cell")).toHaveText(["/n", "3", "4"]);
  await audit(page, "history-of-deleted");
  await press(page, "Show older versions");
  await expect(page.getByRole("article")).toHaveCount(13);
  await expect(page.getByRole("button", { name: "Show older versions" })).toHaveCount(0);
});

test("a namespace's history and guard are set, outlive another edit, and are taken away", async ({ page }) => {
  const name = unique("prefs");
  const [history, share] = ["History is kept", "Share that an import may clear"];
  await page.goto("/#/namespaces");
  await press(page, "New namespace");
  await submit(page, "Save", { Name: name, Owner: "growth", [history]: "30d", [share]: "25" });
  await expect(page.getByRole("alert")).toContainText("from 0 to 1");
  await audit(page, "namespace-form");
  await submit(page, "Save", { [share]: "0.250" });
  await told(page, `Namespace ${name} is at version 1.`);
  await follow(page, name);
  await expect(fact(page, history)).toHaveText("30d");
  await expect(fact(page, "An import is held")).toContainText("over 25%");

  await press(page, "Edit");
  await submit(page, "Save", { Owner: "loyalty" });
  await expect(page.getByText("Owned by loyalty")).toBeVisible();
  expect(await api("GET", `namespaces/${name}`)).toMatchObject({ history: "30d", max_cleared: 0.25 });
  await audit(page, "namespace-guarded");

  await press(page, "Edit");
  await submit(page, "Save", { [history]: "", [share]: "0" });
  await expect(fact(page, history)).toHaveText("Only for undo");
  await expect(fact(page, "An import is held")).toContainText("over 0%");
  await press(page, "Edit");
  await submit(page, "Save", { [share]: "" });
  await expect(fact(page, "An import is held")).toHaveText("Never for cleared fields");
});
