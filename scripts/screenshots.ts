// Photographs the page of `ama demo --web` for the README: `scripts/bun run screenshots`.
// With a folder, it puts every view there: on a desk and a phone, light and dark, in English and Chinese.
import { join, resolve } from "node:path";
import type { Page } from "playwright-core";
import { launchChromium } from "../test/support/chromium.ts";
import { root } from "./build.ts";

const DESK = { viewport: { width: 1360, height: 860 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const LOOKS = {
  "desk-light": { ...DESK, colorScheme: "light", locale: "en" },
  "desk-dark": { ...DESK, colorScheme: "dark", locale: "en" },
  "desk-zh": { ...DESK, colorScheme: "light", locale: "zh-CN" },
  "phone-light": { ...PHONE, colorScheme: "light", locale: "en" },
  "phone-dark": { ...PHONE, colorScheme: "dark", locale: "en" },
  "phone-zh": { ...PHONE, colorScheme: "dark", locale: "zh-CN" },
} as const;

const folder = process.argv[2] && resolve(process.argv[2]);
const demo = Bun.spawn([process.env.AMA_BIN ?? join(root, "dist/ama"), "demo", "--web", "--print"], {
  stderr: "inherit",
});
const browser = await launchChromium();

async function openJob(page: Page, base: string, name: string): Promise<void> {
  await page.goto(`${base}#/`);
  await page.locator(".job-row-link", { hasText: name }).click();
  await page.locator(".composer textarea").waitFor();
}

async function everyView(page: Page, base: string, shoot: (view: string) => Promise<unknown>): Promise<void> {
  for (const view of ["", "new", "schedules", "schedules/new", "spending", "settings", "jobs/none"]) {
    await page.goto(`${base}#/${view}`);
    await shoot(view.replace("/", "-") || "jobs");
  }
  for (const [view, name] of Object.entries({
    done: "leap-years",
    running: "product-pages",
    plan: "Keep sessions",
    approval: "Rate-limit",
  })) {
    await openJob(page, base, name);
    await shoot(view);
  }
  await page.locator(".composer textarea").fill("/");
  await shoot("commands");
  await page.locator(".composer textarea").fill("");
  const job = page.url();
  await page.goto(`${job}/details`);
  await shoot("details");
  await page.goto(`${job}/changes`);
  await page.locator(".file").nth(1).locator("button.ama-diff-numbers").nth(6).click();
  await page.locator(".comment textarea").fill("Send a Retry-After header too.");
  await page.keyboard.press("Control+Enter");
  await shoot("review");
  if (await page.locator(".ama-segmented").count()) await page.locator(".ama-segmented input").last().click();
  await page.locator(".review-send").click();
  await shoot("review-send");
  await openJob(page, base, "leap-years");
  await page.goto(`${page.url()}/changes`);
  await page.locator(".review-bar > button").click();
  await shoot("rewind");
  await page.evaluate("localStorage.clear()");
  await page.goto(`${base}#/sign-in/used`);
  await page.reload();
  await page.locator(".sign-in input").fill("used");
  await page.keyboard.press("Enter");
  await shoot("sign-in");
}

try {
  const link = new TextDecoder().decode((await demo.stdout.getReader().read()).value).trim();
  const base = link.replace(/#.*/, "");
  const first = await browser.newPage({ ...LOOKS["desk-light"], deviceScaleFactor: 1.5 });
  await first.goto(link);
  await first.locator(".job-row-link", { hasText: "Rate-limit" }).click();
  await first.locator(".request-answers:enabled").waitFor();
  if (!folder) await first.screenshot({ path: join(root, "docs/web.png"), animations: "disabled" });
  const storageState = await first.context().storageState();
  await first.close();
  for (const [look, options] of folder ? Object.entries(LOOKS) : []) {
    if (process.argv[3] && !look.match(process.argv[3])) continue;
    const page = await browser.newPage({ ...options, storageState });
    await everyView(page, base, async (view) => {
      await page.waitForTimeout(150);
      await page.locator(".ama-loading, .request-answers:disabled").first().waitFor({ state: "detached" });
      await page.screenshot({ path: join(folder!, `${look}-${view}.png`), animations: "disabled" });
    });
    await page.close();
  }
} finally {
  await browser.close();
  demo.kill("SIGTERM");
  await demo.exited;
}
