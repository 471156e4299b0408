// Writes docs/terminal.svg: the real binary in a pseudo-terminal, with real tools and a scripted model.
// Usage: scripts/bun run picture
import { join } from "node:path";
import { runCleanups } from "../test/support/cleanup.ts";
import { tempDir } from "../test/support/files.ts";
import { startModelServer } from "../test/support/model-server/server.ts";
import { startInTerminal } from "../test/support/terminal.ts";
import { build } from "./build.ts";
import { screenSvg } from "./screen-svg.ts";

const CALENDAR = `export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && year % 100 !== 0;
}
`;

const CHECK = `import { isLeapYear } from "./src/calendar.ts";
for (const [year, leap] of [[2024, true], [1900, false], [2000, true]]) {
  const ok = isLeapYear(year) === leap;
  console.log(ok ? "ok  " : "FAIL", year, leap ? "is a leap year" : "is a common year");
  if (!ok) process.exitCode = 1;
}
`;

const edit = {
  path: "src/calendar.ts",
  oldText: "year % 100 !== 0",
  newText: "(year % 100 !== 0 || year % 400 === 0)",
};
const server = await startModelServer({
  script: [
    { toolCalls: [{ name: "bash", args: { command: "bun check.ts" } }] },
    {
      thinking: "Only 2000 fails, so the rule for centuries is the place to look.",
      toolCalls: [
        { name: "grep", args: { pattern: "isLeapYear", path: "src" } },
        { name: "read", args: { path: "src/calendar.ts" } },
      ],
    },
    {
      text: "`isLeapYear` leaves out **every** century, but one that divides by 400 is a leap year.",
      toolCalls: [{ name: "edit", args: edit }],
    },
  ],
});
const model = { id: "scripted", contextWindow: 8000, cost: { input: 2, output: 10, cacheRead: 0.1 } };
const home = tempDir({
  "calendar/src/calendar.ts": CALENDAR,
  "calendar/check.ts": CHECK,
  ".config/ama/config.json": {
    permission: { allow: ["bash(bun check.ts)"] },
    providers: { local: { baseUrl: `${server.url}/v1`, models: [model] } },
  },
});
try {
  const ama = join(import.meta.dir, "../dist/ama");
  await build(ama);
  const env = { HOME: home, PATH: process.env.PATH };
  const terminal = startInTerminal([ama, "The check fails. Find out why, and fix it."], {
    cwd: join(home, "calendar"),
    env,
    columns: 92,
    rows: 35,
  });
  await terminal.see("❯ 1. Allow once");
  await Bun.write(join(import.meta.dir, "../docs/terminal.svg"), screenSvg(terminal.screen));
} finally {
  await runCleanups();
  await server.stop();
}
