import { expect } from "bun:test";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { tempDir, writeFiles } from "../support/files.ts";
import { SHIP, withClient, withModules } from "../support/modules.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { choose, editor, gone, held, press, see, test, withBrowser } from "./browser.ts";

const { pageWorld } = withBrowser();
const card = (name: string) => `[data-module="${name}"]`;
const openPanel = (page: Page, cwd: string) => page.evaluate(`location.hash = "#/panels/${encodeURIComponent(cwd)}"`);
const bash = (command: string) => call("bash", { command });

/** A PATH with a shell and git, and no Node, npm or Bun. */
function barePath() {
  const folder = tempDir();
  for (const name of ["sh", "bash", "sed", "git"]) symlinkSync(Bun.which(name)!, join(folder, name));
  return folder;
}

test("with no Node, a model builds a card while the user types, and changes it with no reload", async () => {
  const edit = held(
    bash(
      "sed -i 's/There is no note yet/Nothing is deployed/' deploys/src/client.tsx && sed -i 's/var(--ama-sunken)/rgb(1, 2, 3)/' deploys/src/client.module.css && ama module build deploys",
    ),
  );
  const steps = [
    bash("! command -v node npm bun && ama module new deploys && ama module check deploys && ama module build deploys"),
    call("diy_install", { unit: "deploys" }),
    edit.step,
    call("diy_status", { unit: "deploys" }),
  ];
  const world = await pageWorld(
    { "Make me a dashboard": steps },
    { env: { PATH: barePath() }, config: { permission: { allow: ["bash"] } } },
  );
  const page = await world.open();
  await page.getByRole("link", { name: "New job" }).first().click();
  await page.getByLabel("What should it do?").fill("Make me a dashboard");
  await page.getByLabel("Let it build modules").check();
  await page.getByLabel("Folder", { exact: true }).fill(world.cwd);
  await page.getByLabel("Mode", { exact: true }).selectOption("full-auto");
  await press(page, "Start the job");

  await see(page, "There is no note yet.", card("deploys"));
  await page.evaluate("window.sameLoad = true");
  await editor(page).fill("Half a thought");
  edit.release();
  await see(page, "Nothing is deployed.", card("deploys"));
  const looks = `[getComputedStyle(document.querySelector('[class^="note_"]')).backgroundColor, document.querySelectorAll('link[href*="modules/"]').length, window.sameLoad]`;
  expect([await page.evaluate(looks), await editor(page).inputValue()]).toEqual([
    ["rgb(1, 2, 3)", 1, true],
    "Half a thought",
  ]);
  await see(page, "Done.", ".transcript-rows");
  expect(toolResults(world.requests.at(-1)!).at(-1)).toContain("Card on the panel: yes, drawn by its client");

  await page.getByLabel("New note").fill("Frozen until Monday");
  await press(page, "Save");
  await see(page, "After: Frozen until Monday", ".confirm-bar");
  await press(page, "Run");
  await see(page, "Frozen until Monday", '[class^="note_"]');
  expect(await page.locator(".transcript-rows").textContent()).not.toContain("deploys_");
});

test("a client that throws leaves its data card, the others go on, and its author is told", async () => {
  const world = withModules(await pageWorld());
  await world.install(
    "bad",
    withClient("bad", 'export const Card = () => { throw new Error("No <b>such</b> row") };', {
      members: 'card: () => ({ text: { en: "Plain", zh: "朴素" } })',
    }),
  );
  await world.install(
    "worse",
    withClient("worse", 'throw new Error("Not even loaded"); export const Card = () => null;'),
  );
  await world.install(
    "good",
    withClient(
      "good",
      'import { t, useQuery } from "ama-agent/client"; export const Card = () => t("It is ", "结果是") + useQuery("good_get").data?.n;',
    ),
  );
  const page = await world.open(undefined, { locale: "zh-CN", allowed: /such<\/b> row/ });
  await openPanel(page, world.cwd);
  await Promise.all([
    see(page, "No <b>such</b> row", card("bad")),
    see(page, "朴素", card("bad")),
    see(page, "Not even loaded", card("worse")),
    see(page, "结果是7", card("good")),
  ]);
  await until(async () =>
    (await world.ama(["module", "status", "bad"])).includes("Last error in a browser: No <b>such</b> row"),
  );

  const [script] = (await page.evaluate(
    "performance.getEntriesByType('resource').map(({ name }) => name).filter((name) => name.includes('/good/'))",
  )) as string[];
  expect([
    (await fetch(script!)).status,
    (await fetch(script!.replace(/modules\/\w+/, `modules/${"0".repeat(32)}`))).status,
  ]).toEqual([200, 404]);
});

test("a form in a dialog is confirmed there and outlasts a failure, and a handler's error is shown and reported", async () => {
  const world = withModules(await pageWorld({}, { files: { version: "7", shipped: "" } }));
  const client = `import { ago, Button, Dialog, Input, useCall } from "ama-agent/client";
    import { useState } from "react";
    export function Card() {
      const ship = useCall("ship");
      const [to, setTo] = useState();
      return <>
        <Button onClick={() => setTo("moon")}>Last {ago(Date.now() - 7_300_000)}</Button>
        <Button onClick={async () => { await null; throw new Error("No such row"); }}>Slip</Button>
        {to !== undefined && (
          <Dialog title="Ship" action={{ label: "Go", run: () => ship.run({ to, confirm: true }) }} onClose={() => setTo()}>
            <Input aria-label="To" value={to} onChange={setTo} />
          </Dialog>
        )}
      </>;
    }`;
  await world.install("ship", { ...SHIP, "src/client.tsx": client });
  const page = await world.open();
  // Thrown on purpose, and so kept from the browser's own report.
  await page.evaluate(`addEventListener("unhandledrejection", (event) => event.preventDefault())`);
  await openPanel(page, world.cwd);
  await press(page, "Last 2h ago");
  await press(page, "Go");
  await press(page, "Run");
  await see(page, "No route to the moon", "dialog");
  await page.getByLabel("To", { exact: true }).fill("prod");
  await press(page, "Go");
  await press(page, "Run");
  await gone(page, "dialog");
  expect(world.read("shipped")).toBe("moon\nprod\n");

  await press(page, "Slip");
  await see(page, "No such row", card("ship"));
  await until(async () => (await world.ama(["module", "status", "ship"])).includes("in a browser: No such row"));
});

test("a job's task is marked, and stopped with two presses from a panel that can be reordered and cleared", async () => {
  const world = withModules(
    await pageWorld({ Start: [call("ship_slowly", { to: "prod" })] }, { files: { hold: "", version: "7" } }),
  );
  await world.install("ship", SHIP);
  await world.install("good", withClient("good", "export const Card = () => 'Good';"));
  await world.jobIn("done", await world.detach("Start"));
  const page = await world.open();
  await until(async () => (await page.locator(".sidebar .busy-dot").count()) === 2);
  await page.getByRole("link", { name: "Panels" }).click();
  await page.locator(".panel-list a:has(.busy-dot)").click();
  await see(page, "Uploading", card("ship"));
  await press(page, "Stop");
  await press(page, "Really stop?");
  await Promise.all([see(page, "Stopped", card("ship")), gone(page, ".busy-dot")]);

  await Bun.file(join(world.cwd, "hold")).delete();
  await press(page, "Ship far");
  await press(page, "Run");
  await see(page, "No route to the moon", ".confirm-bar");

  await choose(page, "good", "Move earlier");
  await page.locator(`${card("good")} + ${card("ship")}`).waitFor();
  await press(page, "Clear");
  await page.getByRole("dialog").getByRole("button", { name: "Clear" }).click();
  await see(page, "No cards yet");
  await press(page, "Show ship");
  await see(page, "Ship now", card("ship"));
});

test("the example modules chart the tests, tag from a form, and draw the agent's approval", async () => {
  const tagging = call("releases_tag", { version: "v1.0.0", notes: "All of <it>", confirm: true });
  const world = withModules(
    await pageWorld({ Release: [tagging] }, { env: { TEST_COMMAND: "echo 'not ok 1 - adds up'; test -e fixed" } }),
  );
  const git = (...args: string[]) =>
    Bun.spawnSync(["git", ...args], { cwd: world.cwd, env: world.env }).stdout.toString();
  writeFiles(world.home, { ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n" });
  git("init");
  git("commit", "--allow-empty", "-m", "Begin");
  mkdirSync(join(world.root, "mods"));
  for (const name of ["test-runner", "releases"]) {
    cpSync(join(import.meta.dir, "../../examples/modules", name), world.folderOf(name), { recursive: true });
    await world.succeed("install", world.folderOf(name));
  }
  const page = await world.open();
  await openPanel(page, world.cwd);
  for (const outcome of ["0 of the last 1 passed", "1 of the last 2 passed"]) {
    await press(page, "Run the tests");
    await press(page, "Run");
    await see(page, outcome, card("test-runner"));
    writeFiles(world.cwd, { fixed: "" });
  }
  await page.getByText("v0.1.0").click();
  await press(page, "Tag v0.1.0");
  await press(page, "Run");
  await see(page, "Everything is released", card("releases"));
  expect(git("tag", "-n")).toMatch(/^v0\.1\.0 +- Begin\n$/);

  const { page: job } = await world.watch("Release", ["--permission-mode", "default"]);
  await job.reload();
  await Promise.all([see(job, "All of <it>", ".request .ama-plan"), see(job, "Nothing is pushed", ".request")]);
  expect(
    await job
      .locator(".request")
      .getByText("Tag this release?")
      .evaluate(({ tagName }) => tagName),
  ).toBe("H2");
  await press(job, "Allow once");
  await see(job, "v1.0.0", card("releases"));
});
