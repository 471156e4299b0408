import { afterAll, test as bunTest, expect } from "bun:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { CHROMIUM, launchChromium } from "../support/chromium.ts";
import { afterTest } from "../support/cleanup.ts";
import { byPrompt, serverWorld } from "../support/server.ts";
import { until } from "../support/wait.ts";
import type { WorldOptions } from "../support/world.ts";

if (!CHROMIUM) console.warn("Chromium is not installed, so the page's tests are skipped.");
export const test = bunTest.skipIf(!CHROMIUM);

/** What a browser itself logs while a server is away or refuses it. */
export const NETWORK_NOISE = /WebSocket connection to|Failed to load resource/;

/** One browser for a file's tests. A console error, a CSP violation or a request to another origin fails the test. */
export function withBrowser() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());

  async function openTab(link: string, { allowed, ...options }: BrowserContextOptions & { allowed?: RegExp } = {}) {
    browser ??= launchChromium();
    const context = await (await browser).newContext({
      viewport: { width: 1280, height: 800 },
      locale: "en",
      reducedMotion: "reduce",
      ...options,
    });
    const problems: string[] = [];
    context.setDefaultTimeout(20_000);
    context.on(
      "console",
      (message) => message.type() === "error" && !allowed?.test(message.text()) && problems.push(message.text()),
    );
    context.on("weberror", (error) => problems.push(String(error.error())));
    context.on("request", (request) => request.url().startsWith(new URL(link).origin) || problems.push(request.url()));
    await context.addInitScript(
      `addEventListener("securitypolicyviolation", (event) => console.error("CSP: " + event.violatedDirective))`,
    );
    afterTest(async () => {
      await context.close();
      expect(problems).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(link);
    return page;
  }

  /** A user whose model follows the steps that are listed under a job's first prompt. */
  async function pageWorld(plans: Record<string, any[]> = {}, options: WorldOptions = {}) {
    const world = await serverWorld({ script: byPrompt(plans), ...options });
    const link = (...id: string[]) => world.ama(["web", "--print", ...id]);
    const open = async (id?: string, more?: Parameters<typeof openTab>[1]) => {
      const page = await openTab(await (id ? link(id) : link()), more);
      await page
        .locator(id ? ".conversation-dock :is(textarea, .ama-callout)" : ".shell")
        .first()
        .waitFor();
      return page;
    };
    /** Starts a job, in full-auto mode unless the flags name another, and opens it. */
    const watch = async (prompt: string, flags: string[] = [], more?: Parameters<typeof openTab>[1]) => {
      const id = await world.detach(
        prompt,
        ...(flags.includes("--permission-mode") ? [] : ["--permission-mode", "full-auto"]),
        ...flags,
      );
      return { id, page: await open(id, more) };
    };
    const lastPrompt = () => world.requests.at(-1)!.body.messages.findLast(({ role }: any) => role === "user").content;
    return { ...world, link, open, watch, lastPrompt };
  }

  return { openTab, pageWorld };
}

export const see = (page: Page, text: string | RegExp, within = "main") =>
  page.locator(within).getByText(text).first().waitFor();
export const gone = (page: Page, selector: string) => page.locator(selector).first().waitFor({ state: "detached" });
export const press = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true }).last().click();
export const editor = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const rowsOf = (page: Page) => page.locator(".transcript-rows > :is(.prompt, .reply)").allTextContents();

export async function send(page: Page, text: string, key = "Enter") {
  await editor(page).fill(text);
  await editor(page).press(key);
  await until(async () => (await editor(page).inputValue()) === "");
}

export async function choose(page: Page, title: string, action: string) {
  await press(page, `Actions for ${title}`);
  await page.getByRole("menuitem", { name: action }).click();
}

/** A reply of the model's that waits until the test lets it come. */
export function held(turn: object) {
  const { promise, resolve } = Promise.withResolvers<object>();
  const release = () => resolve(turn);
  afterTest(release);
  return { step: () => promise, release };
}

/** A shell command that goes on until the file is there. */
export const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;
