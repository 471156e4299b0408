import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { png } from "../support/images.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { editor, gone, held, press, rowsOf, see, send, test, untilFile, withBrowser } from "./browser.ts";

const { pageWorld } = withBrowser();

test("a run shows its Markdown, thinking, live output, diffs, subagents, tasks, checklist and usage", async () => {
  const start = held(
    call("todo", { todos: [{ content: "Mend the file", status: "in_progress" }] }, { thinking: "Let me ponder." }),
  );
  const world = await pageWorld(
    {
      Work: [
        start.step,
        call("bash", { command: `echo half$((1 + 1)); ${untilFile("go")}` }),
        call("read", { path: "a.ts" }),
        call("edit", { path: "a.ts", oldText: "1", newText: "2" }),
        call("task", { prompt: "Look around" }),
        call("bash", { command: "echo serving$((2 + 2)); sleep 60", background: true }),
        {
          text: "It is **mended**:\n\n```ts\nconst a = 2;\n```\n\n| x | y |\n|---|---|\n| 1 | 2 |\n\n- [x] Mend\n- [ ] Ship",
          chunkSize: 5,
          delayMs: 5,
        },
      ],
      "Look around": [{ text: "I found *nothing*." }],
    },
    { files: { "a.ts": "const a = 1;\n" }, model: { contextWindow: 100_000 }, config: { lsp: true } },
  );
  const { page } = await world.watch("Work");
  await see(page, "Working…");
  start.release();
  await see(page, "half2", ".call-body");
  await see(page, "Mend the file", ".job-details");
  expect(await page.getByText("Let me ponder.").count()).toBe(0);
  await press(page, "Thinking");
  await see(page, "Let me ponder.");
  writeFiles(world.cwd, { go: "" });

  await see(page, "2", ".reply td");
  expect(await page.locator(".reply :is(strong, .ama-token-keyword)").allTextContents()).toEqual(["mended", "const"]);
  expect(await page.locator(".call .ama-diff-text").allTextContents()).toEqual(["const a = 1;", "const a = 2;"]);
  await see(page, "Diagnostics: unknown", ".call-diagnostics");
  await see(page, /^1 line$/, ".call:has-text('read')");
  await see(page, "☐ Ship", ".reply");
  expect(await page.locator(".reply li").allTextContents()).toEqual(["☑ Mend", "☐ Ship"]);
  await press(page, /Look around/);
  await see(page, "nothing", ".call-body em");
  await see(page, /\dk \/ 100k/, ".job-details");
  await see(page, /[1-9]\d%/, ".fact:has-text('From the cache')");
  await page.locator(".task").click();
  await see(page, "serving4", "dialog");
  await press(page, "Close");
  await press(page, /^Stop /);
  await see(page, /Stopped/, ".task");
});

test("a run is steered, queued for and interrupted", async () => {
  const world = await pageWorld({
    Go: [call("bash", { command: untilFile("go") }), { text: "Steered." }, call("bash", { command: "sleep 60" })],
  });
  const { id, page } = await world.watch("Go");
  await page.locator(".call").waitFor();
  await send(page, "Afterwards, this", "Alt+Enter");
  await send(page, "Turn left");
  await see(page, "Turn left", ".composer-queued");
  writeFiles(world.cwd, { go: "" });
  await see(page, "sleep 60");
  expect(await rowsOf(page)).toEqual(["You: Go", "You: Turn left", "Steered.", "You: Afterwards, this"]);
  await send(page, "Never read");
  await editor(page).press("Escape");
  await world.jobIn("stopped", id);
  await until(async () => (await editor(page).inputValue()) === "Never read");
});

test("commands, files, images, the model and the mode work as in the terminal, and a draft outlasts a reload", async () => {
  const world = await pageWorld(
    {},
    {
      files: { "src/deep file.ts": "", "shot.png": png(4, 4) as any },
      provider: { models: [{ id: "m" }, { id: "other" }] },
    },
  );
  const { id, page } = await world.watch("Hello");
  await world.jobIn("done", id);
  await editor(page).fill("/sess");
  await page.getByRole("option", { name: "/session" }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await see(page, id, ".composer-above");
  await editor(page).fill("/nonsense");
  await page.keyboard.press("Enter");
  await see(page, "There is no command /nonsense");
  expect(await editor(page).inputValue()).toBe("/nonsense");
  await send(page, "!echo own$((3 + 3))");
  await see(page, "own6", ".call-body");
  await send(page, "/mode ");
  await press(page, /^auto-edit/);
  await until(async () => (await page.getByLabel("Mode", { exact: true }).inputValue()) === "auto-edit");
  await page.getByLabel("Mode", { exact: true }).selectOption("dont-ask");
  await page.getByLabel("Model", { exact: true }).selectOption("mock/other");

  await editor(page).fill("See @shot.png and @dee");
  await page.getByRole("option", { name: "src/deep file.ts" }).waitFor();
  await page.keyboard.press("Enter");
  const paste = (bytes: Buffer) =>
    editor(page).evaluate(
      (field, all) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(all)], "pasted.png", { type: "image/png" }));
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      },
      [...bytes],
    );
  await paste(Buffer.from("no image"));
  await see(page, "pasted.png is no image");
  await paste(png(3000, 30));
  await page.getByAltText("Attached image 1").waitFor();
  await page.reload();
  expect(
    await page.getByAltText("Attached image 1").evaluate((image: any) => image.decode().then(() => image.naturalWidth)),
  ).toBe(2000);

  await editor(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await editor(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await editor(page).press("End");
  await editor(page).pressSequentially("now");
  await editor(page).press("Enter");
  await until(() => world.requests.length === 2);
  expect(world.requests[1]!.body.model).toBe("other");
  const { content } = world.requests[1]!.body.messages.findLast(({ content }: any) => Array.isArray(content));
  expect(content.filter(({ type }: any) => type === "image_url")).toHaveLength(2);
  expect(JSON.stringify(content)).toContain(JSON.stringify('See @shot.png and @"src/deep file.ts" now'));
  expect((await world.connect(id).request("get_state")).mode).toBe("dont-ask");
});

test("approvals, questions and plans show what is asked, and close in every tab when one answers", async () => {
  const world = await pageWorld({
    Plan: [
      call("ask_user", { question: "Which colour?", options: ["Red", "Green"] }),
      { text: "First write, then run." },
      call("write", { path: "new.txt", content: "fresh line\n" }),
      call("terminal", { name: "repl", command: "touch ran", input: "yes" }),
    ],
  });
  const { id, page } = await world.watch("Plan", ["--permission-mode", "plan"]);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await see(other, "Which colour?", ".request");
  await press(page, "Green");
  await see(other, "Plan to review");
  await press(other, "Yes, and ask before each change");
  await see(page, "fresh line", ".request .ama-diff");
  await see(page, "The permission mode or a rule asks first.", ".request");
  await press(page, "Allow once");
  await see(other, "touch ran", ".request pre");
  expect(await other.locator(".request pre").innerText()).toMatch(/^touch ran\nyes\s*$/);
  await press(other, "Add a note");
  await other.keyboard.type("Not today");
  await until(() => other.getByRole("button", { name: "Deny with this note" }).isEnabled());
  await other.keyboard.press("Enter");
  await Promise.all([gone(page, ".request"), gone(other, ".request"), world.jobIn("done", id)]);
  expect([world.read("new.txt"), existsSync(join(world.cwd, "ran"))]).toEqual(["fresh line\n", false]);
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    expect.stringContaining("Green"),
    expect.any(String),
    expect.stringContaining("Not today"),
  ]);
});

test("changes are reviewed by turn and side by side, comments go back as one prompt, and a rewind shows its preview", async () => {
  const world = await pageWorld(
    {
      One: [
        call("bash", { command: "sed -i s/two/TWO/ a.txt" }),
        { text: "First done." },
        call("bash", { command: "echo new > b.txt" }),
        { text: "Second done." },
        { text: "Addressed." },
      ],
    },
    { files: { "a.txt": "one\ntwo\nthree\n" } },
  );
  const { id, page } = await world.watch("One");
  await see(page, "First done.");
  await send(page, "Two");
  await see(page, "Second done.");
  await page.getByRole("link", { name: "Changes" }).click();
  const filesAre = (...names: string[]) =>
    until(async () => (await page.locator(".file header .ama-mono").allTextContents()).join() === names.join());
  await filesAre("a.txt", "b.txt");
  await page.getByLabel("Changes of").selectOption("2");
  await filesAre("b.txt");
  await press(page, "Comment on line 1");
  await page.keyboard.type("Why this?");
  await press(page, "Add the comment");

  await page.goto(page.url().replace(/2$/, "1"));
  await filesAre("a.txt");
  await page.getByRole("radio", { name: "Side by side" }).check();
  expect(await page.locator(".ama-diff-pair").nth(1).locator(".ama-diff-text").allTextContents()).toEqual([
    "two",
    "TWO",
  ]);
  await page.getByRole("button", { name: "Comment on line 1" }).first().focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Keep it.");
  await page.keyboard.press("Control+Enter");
  await page.reload();
  await press(page, "Send 2 comments");
  await press(page, "Send as one prompt");
  await see(page, "Addressed.");
  expect(world.lastPrompt()).toEndWith(
    "a.txt:2 (a removed line)\n```\ntwo\n```\nKeep it.\n\nb.txt:1\n```\nnew\n```\nWhy this?",
  );

  await world.jobIn("done", id);
  await page.getByRole("link", { name: "Changes" }).click();
  await press(page, "Rewind…");
  await page.getByLabel("Go back to before").selectOption("2");
  await see(page, "Delete", "dialog li:has-text('b.txt')");
  expect(world.read("b.txt")).toBe("new\n");
  await press(page, "Rewind");
  await filesAre("a.txt");
  await page.getByRole("link", { name: "Conversation" }).click();
  expect([await editor(page).inputValue(), await rowsOf(page), existsSync(join(world.cwd, "b.txt"))]).toEqual([
    "Two",
    ["You: One", "First done."],
    false,
  ]);
});

test("text from models, tools, file names and diffs becomes no markup, script or request", async () => {
  const markup = '<img src="/picture" onerror="window.ran=1"><script>window.ran=1</script>';
  const name = "<img src=x onerror=window.ran=1>\u202e.html";
  const text = `${markup}\n\n![far](http://other.test/pixel) ![near](/pixel) [a](javascript:window.ran=1) [b](data:text/html,x) [c](#/new) [d](https://other.test/)\n\n<svg onload="window.ran=1"></svg>`;
  const world = await pageWorld({
    [markup]: [
      call("write", { path: name, content: markup }),
      call("bash", { command: "cat ./*.html; false" }),
      { text, thinking: text },
    ],
  });
  const { id, page } = await world.watch(markup);
  const madeOfIt = () => page.locator("main :is(img, script, iframe, svg[onload])").count();
  await world.jobIn("done", id);
  await see(page, "<svg onload", ".reply");
  expect(await page.locator(".reply a").evaluateAll((links) => links.map((link) => link.getAttribute("href")))).toEqual(
    ["http://other.test/pixel", "https://other.test/"],
  );
  await see(page, markup, ".ama-output");
  expect([await madeOfIt(), await page.getByRole("heading", { level: 1 }).textContent()]).toEqual([0, markup]);
  await page.getByRole("link", { name: "Changes" }).click();
  await see(page, "<img src=x onerror=window.ran=1>‹U+202E›.html", ".file");
  expect([await madeOfIt(), await page.evaluate("window.ran")]).toEqual([0, undefined]);
});

test("a huge output, a binary file and a 20,000-line diff are drawn only as far as they are looked at", async () => {
  const world = await pageWorld(
    {
      Big: [
        call("bash", {
          command: "seq 20000 | sed 's/^/new /' > big.txt; head -c 9000 /dev/zero > blob.bin; seq 500000; false",
        }),
        { text: "word\n".repeat(100_000), chunkSize: 50_000 },
      ],
    },
    { files: { "big.txt": "old\n".repeat(20_000) } },
  );
  const { id, page } = await world.watch("Big");
  const drawn = () => page.locator("main *").count();
  await world.jobIn("done", id);
  await see(page, /500000/, ".call .ama-output");
  await press(page, "Show all (100000 lines)");
  expect(await drawn()).toBeLessThan(2000);
  await page.getByRole("link", { name: "Changes" }).click();
  await see(page, "+20000", ".file");
  await see(page, "It is binary or too large", "[aria-label='blob.bin']");
  await page.locator(".review-files").getByText("blob.bin").click();
  await see(page, "new 20000", ".ama-diff");
  expect(await drawn()).toBeLessThan(5000);
});

test("scrolling up fetches all of a long conversation, with nothing missing or doubled", async () => {
  const steps = Array.from({ length: 110 }, (_, step) =>
    call("glob", { pattern: `p${step}` }, { text: `Step ${step}` }),
  );
  const world = await pageWorld({ Long: steps });
  const { result } = await world.print("Long");
  const page = await world.open(result.sessionId);
  await see(page, "Step 109");
  expect((await rowsOf(page)).length).toBeLessThan(25);
  await until(async () => {
    await page
      .locator(".transcript-scroller")
      .evaluate((scroller) => scroller.scrollTo({ top: -scroller.scrollHeight }));
    return (await page.locator(".transcript-earlier").count()) === 0;
  });
  expect(await rowsOf(page)).toEqual(["You: Long", ...steps.map(({ text }) => text!), "Done."]);
  expect(await page.locator(".call").count()).toBe(110);
});
