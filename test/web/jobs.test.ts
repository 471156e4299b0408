import { expect } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitAll } from "../support/files.ts";
import { IDLE, startAma } from "../support/interface.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { choose, editor, gone, held, NETWORK_NOISE, press, see, test, withBrowser } from "./browser.ts";

const { openTab, pageWorld } = withBrowser();

test("jobs of every folder show live, those that need you first, and can be searched, renamed, stopped, resumed and deleted", async () => {
  const world = await pageWorld({
    Ask: [call("bash", { command: "touch a" })],
    Tell: [{ text: "The answer is aubergine." }],
  });
  const page = await world.open();
  await see(page, "No jobs yet");
  const asking = await world.detach("Ask");
  mkdirSync(join(world.root, "other"));
  await world.print("Tell", [], { cwd: join(world.root, "other") });
  await see(page, "Tell", "[aria-label=Finished]");
  await see(page, "touch a", "[aria-label='Needs you']");
  expect(await page.locator(".job-row-link").allTextContents()).toEqual(["Ask", "Tell"]);
  expect(await page.title()).toBe("(1) Jobs · ama");

  await page.keyboard.press("/");
  await page.keyboard.type("AUBERGINE");
  await see(page, "The answer is aubergine.", "[aria-label=Matches]");
  expect(await page.locator(".job-row-link").allTextContents()).toEqual(["Tell"]);
  await page.getByRole("searchbox").fill("courgette");
  await see(page, "Nothing matches");
  await page.getByRole("searchbox").fill("");

  await choose(page, "Ask", "Rename");
  await page.getByLabel("Name", { exact: true }).fill("Touching");
  await page.keyboard.press("Enter");
  await choose(page, "Touching", "Stop");
  expect((await world.jobIn("stopped", asking)).name).toBe("Touching");
  await see(page, "Touching", "[aria-label=Finished]");
  await choose(page, "Touching", "Resume");
  await world.jobIn("done", asking);

  const other = await page.context().newPage();
  await other.goto(`${page.url()}jobs/${asking}`);
  await editor(other).waitFor();
  await choose(page, "Touching", "Delete");
  await press(page, "Delete");
  await see(other, "There is no such job");
  expect((await world.jobs()).map(({ title }) => title)).toEqual(["Tell"]);
});

test("a job starts with a folder, a model, a mode, a worktree and limits, and a form that fails loses nothing", async () => {
  const world = await pageWorld(
    { Make: [call("write", { path: "made.txt", content: "x" })] },
    {
      files: { "a.txt": "a" },
      provider: { models: [{ id: "m" }, { id: "priced", cost: { input: 1000, output: 1000 } }] },
    },
  );
  commitAll(world.cwd);
  const page = await world.open();
  await page.keyboard.press("n");
  await page.getByLabel("What should it do?").fill("Make");
  await page.getByLabel("Folder", { exact: true }).fill(join(world.root, "nowhere"));
  await press(page, "Start the job");
  await see(page, "is not a folder on the server");
  await page.reload();
  await page.getByLabel("Folder", { exact: true }).fill(world.cwd.slice(0, -3));
  await page.getByRole("option", { name: world.cwd }).click();
  await page.getByLabel("Model", { exact: true }).fill("pri");
  await page.getByRole("option", { name: "mock/priced" }).click();
  await page.getByLabel("Mode", { exact: true }).selectOption("auto-edit");
  await page.getByLabel("Work in a worktree").check();
  await page.getByLabel("Name", { exact: true }).fill("my try");
  await page.getByLabel("Cost limit").fill("50");
  await page.getByLabel("Turn limit").fill("7");
  await press(page, "Start the job");
  await see(page, "Done.", ".transcript-rows");
  await see(page, /\$\d+\.\d\d \/ \$50\.00/, ".job-details");
  const [job] = await world.jobs();
  expect([job.branch, existsSync(join(world.cwd, "made.txt"))]).toEqual(["ama/my-try", false]);
  expect(await world.connect(job.sessionId).request("get_state")).toMatchObject({
    model: "mock/priced",
    mode: "auto-edit",
    limits: { maxCostUsd: 50, maxTurns: 7 },
  });

  await world.jobIn("done", job.sessionId);
  await page.getByRole("link", { name: "Spending" }).click();
  const { total } = JSON.parse(await world.ama(["sessions", "stats", "--all", "--json"]));
  const cost = `$${total.costUsd.toFixed(2)}`;
  await see(page, cost, "tr:has-text('mock/priced')");
  expect(await page.locator(".chart-days li").last().textContent()).toContain(cost);
  await page.getByRole("radio", { name: "Workspace" }).check();
  await see(page, cost, "tr:has-text('project')");
});

test("schedules are added, listed, run, paused and removed", async () => {
  const world = await pageWorld();
  const page = await world.open(undefined, { timezoneId: "Asia/Tokyo" });
  const listed = async () => JSON.parse(await world.ama(["schedule", "list", "--json"]));
  await page.getByRole("link", { name: "Schedules" }).click();
  await see(page, "No schedules yet");
  await page.getByRole("link", { name: "New schedule" }).first().click();
  await page.getByLabel("What should it do?").fill("Nightly");
  await page.getByLabel("Folder", { exact: true }).fill(world.cwd);
  await page.getByLabel("Cron pattern").fill("at night");
  await press(page, "Add the schedule");
  await see(page, "is no schedule");
  await page.getByLabel("Cron pattern").fill("0 3 29 2 *");
  await press(page, "Add the schedule");
  await choose(page, "Nightly", "Pause");
  await see(page, "Paused by the user.");
  expect(await listed()).toMatchObject([{ cron: "0 3 29 2 *", timeZone: "Asia/Tokyo", cwd: world.cwd, paused: true }]);
  await choose(page, "Nightly", "Run now");
  await see(page, "Done.", ".transcript-rows");
  await page.goBack();
  await choose(page, "Nightly", "Remove");
  await press(page, "Remove");
  await see(page, "No schedules yet");
  expect(await listed()).toEqual([]);
});

test("a job that ends or waits while the tab is in the background shows in the title and as a notification", async () => {
  const [ending, asking] = [held({ text: "Finished." }), held(call("bash", { command: "touch a" }))];
  const world = await pageWorld({ End: [ending.step], Ask: [asking.step] });
  for (const prompt of ["End", "Ask"]) await world.detach(prompt);
  const page = await world.open();
  await see(page, "Ask", "[aria-label='At work']");
  await page.evaluate(`
    Object.defineProperty(document, "hidden", { value: true });
    window.shown = [];
    window.Notification = Object.assign(function (title, { body }) { shown.push(title + ": " + body); }, { permission: "granted" });
  `);
  ending.release();
  await until(async () => (await page.title()) === "Done: End · ama");
  asking.release();
  await until(async () => (await page.title()).startsWith("(1) "));
  expect(await page.evaluate("shown")).toEqual(["End: Done", "Ask: Needs approval"]);
});

test("a conversation that a terminal has open is followed, but only read", async () => {
  const world = await pageWorld({ Mine: [{ text: "First answer." }, { text: "Second answer." }] });
  const terminal = startAma(world as any, ["Mine"]);
  await terminal.see("First answer.");
  const page = await world.open((await world.jobs())[0].sessionId);
  await see(page, "The session is open in a terminal");
  await terminal.see(IDLE);
  terminal.enter("More");
  await see(page, "Second answer.", ".transcript-rows");
  expect(await editor(page).count()).toBe(0);
});

test("an interrupted run is shown from its log, and is resumed and approved by the keyboard alone", async () => {
  let tries = 0;
  const world = await pageWorld({
    Go: [() => (tries++ ? call("bash", { command: "touch a" }) : { fault: { type: "stall" } })],
  });
  const { child } = world.spawn(["-p", "Go"]);
  await until(() => tries);
  child.kill("SIGKILL");
  await child.exited;
  const [{ sessionId }] = await world.jobs();
  const page = await world.open();
  const tabTo = async (name: string) => {
    await page.locator("main").getByText(name, { exact: true }).last().waitFor();
    await until(async () => {
      await page.keyboard.press("Tab");
      return (await page.evaluate("document.activeElement.textContent")) === name;
    });
    await page.keyboard.press("Enter");
  };
  await tabTo("Go");
  await see(page, "This job was interrupted.");
  await tabTo("Resume");
  await tabTo("Allow once");
  await world.jobIn("done", sessionId);
  expect(world.read("a")).toBe("");
});

test("a job that failed earlier says why, and can be tried again", async () => {
  let tries = 0;
  const world = await pageWorld({
    Go: [() => (tries++ ? { text: "Better now." } : { fault: { type: "http", status: 401, message: "No such key" } })],
  });
  const page = await world.open((await world.print("Go")).result.sessionId);
  await see(page, "No such key", ".conversation-dock");
  await press(page, "Resume");
  await see(page, "Better now.", ".transcript-rows");
  await gone(page, ".conversation-dock .ama-callout");
});

test("a link works once, a used one says how to get another, and a changed token signs the tab out", async () => {
  const world = await pageWorld();
  const link = await world.link();
  expect((await fetch(link)).status).toBe(200);
  const first = await openTab(link, { allowed: NETWORK_NOISE });
  await see(first, "No jobs yet");
  expect([first.url(), await first.context().cookies()]).toEqual([link.replace(/#.*/, "#/"), []]);

  const second = await openTab(link, { allowed: NETWORK_NOISE });
  await see(second, "Run “ama web” for a new one.");
  await second.getByLabel("Link or code").fill(` ${await world.link()} `);
  await press(second, "Sign in");
  await see(second, "No jobs yet");
  await second.getByRole("link", { name: "Settings" }).click();
  await press(second, "Sign out");
  await gone(second, ".shell");

  writeFileSync(join(world.configDir, "server-token"), "a".repeat(40));
  await world.ama(["serve", "restart"]);
  await see(first, "Sign in to ama");
});
