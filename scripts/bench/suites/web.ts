// What the page weighs, and whether it gets slower with a longer conversation. It needs Chromium and Linux's /proc.
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { launchChromium } from "../../../test/support/chromium.ts";
import { runCleanups } from "../../../test/support/cleanup.ts";
import type { Figure } from "../figure.ts";
import { jobOfTurns, newWorld, ratio, script, type World } from "../long-jobs.ts";

const TOKENS = 150;
const TOKEN_MS = 20;
const STREAMED = { text: `[${"word, ".repeat(TOKENS)}]`, chunkSize: 6, delayMs: TOKEN_MS };

/** Resolves in the page, with the frame that first has the text at the transcript's end, and that element. */
const drawn = (text: string, element = "main") => `new Promise(function look(resolve) {
  const rows = document.querySelector(".transcript-rows");
  const isThere = rows && document.querySelector("${element}") && [...rows.children].slice(-2).some((row) => row.textContent.includes(${JSON.stringify(text)}));
  requestAnimationFrame(() => (isThere ? resolve() : look(resolve)));
})`;

const opening =
  (page: Page, id: string, before?: () => Promise<void>, element?: string) => async (): Promise<number> => {
    await page.evaluate(`location.hash = "#/settings"`);
    await page.locator(".setting").first().waitFor();
    await before?.();
    return page.evaluate(`{
    const startedAt = performance.now();
    location.hash = "#/jobs/${id}";
    ${drawn("The last has", element)}.then(() => performance.now() - startedAt);
  }`);
  };

/** The processor time of the page's thread and of the server's, for each token of one reply. */
async function tokenCost(page: Page, world: World, id: string): Promise<number> {
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spentMs = async () => {
    const { metrics } = await tools.send("Performance.getMetrics");
    const [serverNs] = readFileSync(`/proc/${world.address().pid}/schedstat`, "latin1").split(" ");
    return metrics.find(({ name }) => name === "TaskDuration")!.value * 1000 + Number(serverNs) / 1e6;
  };
  await page.evaluate(`location.hash = "#/jobs/${id}"`);
  await page.locator(".job-attach", { hasText: id.slice(0, 8) }).waitFor();
  const client = world.connect(id);
  await client.request("subscribe");
  const marks: Promise<number>[] = [];
  let tokens = 0;
  client.listen(
    ({ type }) => void (type === "message_update" && [10, TOKENS].includes(++tokens) && marks.push(spentMs())),
  );
  await client.request("prompt", { message: "Stream", wait: true });
  await page.evaluate(drawn("word, ]"));
  const [from, to] = await Promise.all(marks);
  await Promise.all([client.close(), tools.detach()]);
  return (to! - from!) / (TOKENS - 10);
}

export async function measure(): Promise<Figure[]> {
  const browser = await launchChromium();
  try {
    const world = await newWorld({
      script: (request) => (request.body.messages.at(-1).content === "Stream" ? STREAMED : script(request)),
      model: { contextWindow: 9_000_000 },
    });
    const [short, long] = [await jobOfTurns(world, 20), await jobOfTurns(world, 2000)];
    const whole = await jobOfTurns(world, 2000, Infinity);
    const page = await browser.newPage();
    await page.goto(await world.ama(["web", "--print"]));
    await page.locator(".job-row").first().waitFor();
    const bytes: number = await page.evaluate(
      "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)",
    );
    const fromDisk = (id: string, element?: string) => opening(page, id, world.unloaded, element);
    const figures: Figure[] = [
      { name: "The page's first load, gzipped", value: bytes / 1000, unit: "kB", atMost: 250 },
      await ratio("Opening a job on the disk, 2,000 turns over 20", 2, fromDisk(short), fromDisk(long)),
      await ratio("The same, if it was never compacted", 2, fromDisk(short), fromDisk(whole)),
      await ratio(
        "The same, until the editor is there too",
        undefined,
        fromDisk(short, "textarea"),
        fromDisk(whole, "textarea"),
      ),
    ];
    for (const id of [short, whole]) await world.connect(id).request("subscribe");
    const streaming = (id: string) => () => tokenCost(page, world, id);
    return [
      ...figures,
      await ratio("Opening that job in memory, 2,000 turns over 20", 2, opening(page, short), opening(page, whole)),
      await ratio("A streamed token in it, 2,000 turns over 20", 2, streaming(short), streaming(whole)),
    ];
  } finally {
    await browser.close();
    await runCleanups();
  }
}
