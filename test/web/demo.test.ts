import { expect } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { until } from "../support/wait.ts";
import { createWorld } from "../support/world.ts";
import { gone, press, see, test, withBrowser } from "./browser.ts";

const { openTab } = withBrowser();

async function startDemo() {
  const world = await createWorld();
  const demo = world.spawn(["demo", "--web", "--print"]);
  const page = await openTab((await until(() => demo.output.stdout)).trim());
  return { world, demo, page };
}

test("the demo plays jobs with no key through real tools, says that it is scripted, and leaves nothing behind", async () => {
  const { world, demo, page } = await startDemo();
  await see(page, "the model is scripted");
  await page.locator("[aria-label='Needs you']").getByRole("link", { name: "Rate-limit" }).click();
  await press(page, "Allow once");
  await see(page, "Sign-ins are now rate-limited");
  const [scratch] = readdirSync(world.env.TMPDIR).filter((name) =>
    existsSync(join(world.env.TMPDIR, name, "storefront")),
  );
  expect(await Bun.file(join(world.env.TMPDIR, scratch!, "storefront/migrations/applied.log")).text()).toContain(
    "004_login_failures.sql",
  );
  await page.keyboard.press("n");
  await page.getByLabel("Folder", { exact: true }).fill(world.cwd);
  await see(page, "The demo works only in");
  await page.close();
  demo.child.kill("SIGINT");
  expect(await demo.done).toMatchObject({ code: 0, stderr: expect.stringContaining("scripted") });
  expect([readdirSync(world.env.TMPDIR), readdirSync(world.home), existsSync(world.dataDir), world.requests]).toEqual([
    [],
    [],
    false,
    [],
  ]);
});

async function faultsOf(page: Page): Promise<string[]> {
  await gone(page, ".ama-loading");
  const options = { resultTypes: ["violations"] };
  const { violations }: any = await page.evaluate(`axe.run(${JSON.stringify(options)})`);
  const overflows = await page.evaluate(
    `[document.documentElement, ...document.querySelectorAll("main, .page-bar, .page-body, .review-diffs, .transcript-rows, .composer")].filter((each) => each.scrollWidth > each.clientWidth).map((each) => "too wide: " + each.className)`,
  );
  const serious = violations.filter(({ impact }: any) => impact === "serious" || impact === "critical");
  return [
    ...serious.flatMap(({ id, nodes }: any) =>
      nodes.map(({ html, failureSummary }: any) => `${id}: ${html.slice(0, 150)} ${failureSummary}`),
    ),
    ...(overflows as string[]),
  ];
}

test("axe finds no serious violation in any view, on a desk in light English and on a phone in dark Chinese", async () => {
  const { demo, page } = await startDemo();
  const faults: string[] = [];
  const look = async (view: string) => faults.push(...(await faultsOf(page)).map((fault) => `${view}: ${fault}`));
  const visit = async (address: string, ready: string) => {
    await page.evaluate(`location.hash = "${address}"`);
    await page.locator(ready).first().waitFor();
    await look(address);
  };
  const addressOf = (name: string) =>
    page.locator("[aria-label='Needs you']").getByRole("link", { name }).getAttribute("href");
  const [job, plan] = [await addressOf("Rate-limit"), await addressOf("Keep sessions")];
  await page.evaluate(axe.source);
  for (const isPhone of [false, true]) {
    await visit("#/settings", ".setting");
    if (isPhone) {
      await page.getByRole("radio", { name: "Dark" }).check();
      await page.getByRole("radio", { name: "中文" }).click();
      await page.setViewportSize({ width: 360, height: 740 });
      await see(page, "此浏览器");
      expect(
        await page.evaluate("[document.documentElement.lang, getComputedStyle(document.body).backgroundColor]"),
      ).toEqual(["zh-CN", "rgb(12, 13, 16)"]);
      await visit(`${job}/details`, ".job-details");
    }
    await visit("#/", ".job-row-link");
    await visit("#/schedules", "time");
    await visit("#/schedules/new", ".job-form");
    await visit("#/panels", ".ama-empty, .panel-list");
    await visit("#/spending", ".chart");
    await visit(`${plan}`, ".request-options:enabled");
    await visit(`${job}`, ".request-answers:enabled .request-buttons");
    await page.locator(".composer textarea").fill("/");
    await look("commands");
    await page.locator(".composer textarea").fill("");
    await visit(`${job}/changes`, ".ama-diff");
    await page.locator(".page-bar [aria-haspopup]").click();
    await page.getByRole("menuitem").last().click();
    await look("dialog");
    await page.keyboard.press("Escape");
  }
  await page.evaluate(`location.hash = "#/settings"`);
  await press(page, "退出登录");
  await look("sign-in");
  demo.child.kill("SIGINT");
  await demo.done;
  expect(faults).toEqual([]);
}, 180_000);
