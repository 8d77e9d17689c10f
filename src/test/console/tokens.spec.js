import { newQueue } from "./api.js";
import { audit, expect, follow, press, submit, test } from "./fixtures.js";

test.describe("with no token", () => {
  test.use({ token: "" });

  test("the console asks for one, and forgets it on signing out", async ({ page }) => {
    const name = await newQueue();
    await page.goto(`/#/queues/${name}`);
    await expect(page.getByLabel("Token")).toBeFocused();
    await page.keyboard.type("wrong\n");
    await expect(page.getByRole("alert")).toContainText("token");
    await audit(page, "sign-in");
    await page.getByLabel("Token").fill(process.env.READER_TOKEN);
    await press(page, "Sign in");
    await press(page, "Pause");
    await submit(page, "Pause");
    await expect(page.getByRole("alert")).toContainText("queues:manage");
    await page.reload();
    await expect(page.getByRole("heading", { name })).toBeVisible();
    await follow(page, "Customers");
    await press(page, "Sign out");
    await expect(page.getByLabel("Token")).toBeVisible();
    expect(await page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length")).toBe(0);
  });
});

test.describe("for a team that has nothing yet", () => {
  test.use({ token: process.env.TEAM_TOKEN, viewport: { width: 390, height: 800 } });

  test("each page says what would fill it, or which scope it needs, and fits a phone", async ({ page }) => {
    await page.goto("/");
    for (const [title, words] of Object.entries({
      Workers: "No worker is attached",
      "Dead letters": "No dead letters",
      Schedules: "No schedules yet",
      Namespaces: "No namespaces yet",
      Imports: "metadata:write",
      Routing: "Each queue has its own weights",
      "Nodes and scaling": "ops:read",
      Queues: "./tiffin queue put",
    })) {
      await follow(page, title);
      await expect(page.getByRole("main")).toContainText(words);
      await expect(page.getByRole("heading", { level: 1, name: title })).toBeFocused();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(390);
    }
    await audit(page, "empty-phone");
  });
});
