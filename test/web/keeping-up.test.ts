import { expect } from "bun:test";
import { join } from "node:path";
import { readText, writeFiles } from "../support/files.ts";
import { IDLE, startAma } from "../support/interface.ts";
import { until } from "../support/wait.ts";
import { editor, gone, NETWORK_NOISE, press, rowsOf, see, send, test, withBrowser } from "./browser.ts";
import { startRelay } from "./relay.ts";

const { openTab, pageWorld } = withBrowser();

test("a terminal and two tabs share a conversation, and all catch up after the server is killed in mid-reply", async () => {
  let tries = 0;
  const text = "Beginning of the third. Its end.";
  const cutOnce = () => (tries++ ? { text } : { text, chunkSize: 23, fault: { type: "stall", afterEvents: 2 } });
  const world = await pageWorld({
    "First prompt": [{ text: "First answer." }, { text: "Second answer." }, cutOnce, { text: "Fourth answer." }],
  });
  const { id, page } = await world.watch("First prompt", ["--name", "shared"], { allowed: NETWORK_NOISE });
  const other = await page.context().newPage();
  await other.goto(page.url());
  const terminal = startAma(world as any, ["attach", id], { rows: 60 });
  const allSee = (wanted: string) =>
    Promise.all([see(page, wanted, ".transcript-rows"), see(other, wanted, ".transcript-rows"), terminal.see(wanted)]);
  await terminal.see(IDLE);
  terminal.enter("Second prompt");
  await allSee("Second answer.");
  await world.jobIn("done", id);
  await send(page, "Third prompt");
  await allSee("Beginning of the third.");

  await world.kill();
  await see(other, "The server cannot be reached. Reconnecting…");
  await editor(other).fill("Fourth prompt");
  await editor(other).press("Enter");
  await see(other, "nothing was sent");
  await world.ama(["serve", "start"]);
  await allSee("Its end.");
  await gone(other, ".shell-banner");
  expect([await editor(other).inputValue(), world.requests.length]).toEqual(["Fourth prompt", 4]);
  await editor(other).press("Enter");
  await allSee("Fourth answer.");

  const said = [
    "First prompt",
    "First answer.",
    "Second prompt",
    "Second answer.",
    "Third prompt",
    text,
    "Fourth prompt",
    "Fourth answer.",
  ];
  for (const tab of [page, other]) expect((await rowsOf(tab)).map((row) => row.replace("You: ", ""))).toEqual(said);
  expect(said.map((each) => [each, terminal.count(each)])).toEqual(said.map((each) => [each, 1]));
});

test("under a proxy's subpath and over plain HTTP, it notices a dead socket, and a prompt whose answer was lost runs once", async () => {
  const world = await pageWorld({ Hello: [{ text: "```\nto copy\n```" }, { text: "Second." }, { text: "Third." }] });
  const relay = await startRelay(() => world.address().url, "/tools/ama");
  const publicUrls = [`http://other.test:${relay.port}/tools/ama/`];
  writeFiles(world.configDir, {
    "config.json": { ...JSON.parse(readText(join(world.configDir, "config.json"))), server: { publicUrls } },
  });
  const id = await world.detach("Hello");
  const link = await world.link(id);
  expect(link).toStartWith(`${publicUrls[0]}#/sign-in/`);
  const page = await openTab(link, { allowed: NETWORK_NOISE });
  await page.locator(".reply").getByRole("button", { name: "Copy" }).click();
  await editor(page).press("Control+v");
  expect([await page.evaluate("isSecureContext"), await editor(page).inputValue()]).toEqual([false, "to copy\n"]);

  await world.jobIn("done", id);
  relay.lose("answers");
  await editor(page).fill("Only once");
  await editor(page).press("Enter");
  await until(() => world.requests.length === 2);
  relay.cut();
  await page.reload();
  await see(page, "Second.", ".transcript-rows");
  if (await editor(page).inputValue()) await press(page, "Send");
  await until(async () => (await editor(page).inputValue()) === "");

  relay.lose("all");
  await world.ama(["jobs", "send", id, "While it slept"]);
  await page.evaluate(`document.dispatchEvent(new Event("visibilitychange"))`);
  await see(page, "Third.", ".transcript-rows");
  expect((await rowsOf(page)).slice(2)).toEqual(["You: Only once", "Second.", "You: While it slept", "Third."]);
});

test("a tab that outlives an upgrade reloads once, and keeps its draft", async () => {
  const world = await pageWorld();
  const { page } = await world.watch("Hello", [], { allowed: NETWORK_NOISE });
  await editor(page).fill("Half a thought");
  await page.evaluate(`document.querySelector("script").setAttribute("src", "assets/main-older.js")`);
  await Promise.all([page.waitForEvent("load"), world.ama(["serve", "restart"])]);
  expect(await editor(page).inputValue()).toBe("Half a thought");
});
