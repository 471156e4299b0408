import type { AssistantBlock } from "../../model/types.ts";
import type { Fields } from "../../protocol/commands.ts";
import { DEMO_PROMPT, DEMO_TURNS } from "./project.ts";
import { RATE_LIMIT_FILE } from "./storefront.ts";

/** A reply, which may depend on whether the last call failed. */
export type Step = AssistantBlock[] | ((hasFailed: boolean) => AssistantBlock[]);

export interface DemoJob extends Pick<Fields<"start">, "name" | "mode" | "model" | "worktree" | "limits"> {
  project: "calendar" | "storefront";
  message: string;
  steps: readonly Step[];
}

const say = (text: string): AssistantBlock => ({ type: "text", text });
const think = (text: string): AssistantBlock => ({ type: "thinking", text });
const call = (name: string, input: Record<string, unknown>): AssistantBlock => ({
  type: "toolCall",
  id: "",
  name,
  input,
});

const TODOS = [
  "Find where sign-ins are handled",
  "Count failures for each address",
  "Add the table, and migrate",
  "Say what changed",
];
const todo = (done: number): AssistantBlock =>
  call("todo", {
    todos: TODOS.map((content, at) => ({
      content,
      status: at < done ? "completed" : at === done ? "in_progress" : "pending",
    })),
  });

export const EXPLORER: Pick<DemoJob, "message" | "steps"> = {
  message: "Find where passwords are checked",
  steps: [
    [call("grep", { pattern: "passwordMatches" })],
    [say("Only in `login()` of `src/login.ts`, which counts no failures.")],
  ],
};

const RATE_LIMIT: readonly Step[] = [
  [
    think(
      "Guessing is only slowed if failures are counted for each address, and the count outlasts a restart. That needs a table.",
    ),
    todo(0),
    call("task", { prompt: EXPLORER.message, agent: "explore" }),
  ],
  [call("read", { path: "src/login.ts" })],
  [
    say("Nothing counts failed sign-ins today. I'll lock an address for **15 minutes** after five of them."),
    call("write", { path: "src/rate-limit.ts", content: RATE_LIMIT_FILE }),
    call("write", {
      path: "migrations/004_login_failures.sql",
      content: "CREATE TABLE login_failures (\n  email text NOT NULL,\n  at timestamptz NOT NULL\n);\n",
    }),
    todo(2),
    call("edit", {
      path: "src/login.ts",
      oldText: "import { createSession }",
      newText: 'import { isLockedOut, recordFailure } from "./rate-limit";\nimport { createSession }',
    }),
    call("edit", {
      path: "src/login.ts",
      oldText:
        '  const user = await findUser(email);\n  if (!user || !(await passwordMatches(user, password))) {\n    return new Response("Wrong email or password", { status: 400 });',
      newText:
        '  if (await isLockedOut(email)) return new Response("Try later", { status: 429 });\n  const user = await findUser(email);\n  if (!user || !(await passwordMatches(user, password))) {\n    await recordFailure(email);\n    return new Response("Wrong email or password", { status: 401 });',
    }),
  ],
  [
    say("The code is in place. The new table has to exist before it runs."),
    call("bash", { command: "sh scripts/migrate.sh" }),
  ],
  (hasFailed) =>
    hasFailed
      ? [say("The migration has not run. The code needs its table, so run `sh scripts/migrate.sh` before you deploy.")]
      : [todo(4)],
  [
    say(`Sign-ins are now rate-limited, and the table is there.

| Situation | Before | Now |
|---|---|---|
| Wrong password | 400 | 401 |
| Sixth try in 15 minutes | 400 | 429 |

The limits are at the top of \`src/rate-limit.ts\`:

\`\`\`ts
const MAX_FAILURES = 5;
const WINDOW_MS = 15 * 60_000;
\`\`\``),
  ],
];

const PLAN = `Sessions live in a \`Map\` in \`src/sessions.ts\`, so every deploy signs everybody out.

## Plan

1. Add a \`sessions\` table, with the token's **hash**, the user and an expiry.
2. Have \`createSession\` write to it, and keep its signature.
3. Delete expired rows each night.

Everybody is signed out one last time when this ships.`;

export const DEMO_JOBS: readonly DemoJob[] = [
  {
    project: "calendar",
    name: "leap-years",
    mode: "full-auto",
    model: "scripted/small",
    worktree: true,
    message: DEMO_PROMPT,
    steps: DEMO_TURNS,
  },
  {
    project: "storefront",
    name: "Keep sessions across deploys",
    mode: "plan",
    message: "People are signed out at every deploy. How should we fix that?",
    steps: [[call("read", { path: "src/sessions.ts" })], [say(PLAN)]],
  },
  {
    project: "storefront",
    name: "check-product-pages",
    mode: "full-auto",
    model: "scripted/small",
    worktree: true,
    message: "Check that all product pages still load.",
    steps: [
      [
        say("There are 90 pages. I'll go through them one by one."),
        call("bash", { command: "sh scripts/check-pages.sh" }),
      ],
      (hasFailed) =>
        hasFailed
          ? [say("The check did not finish.")]
          : [
              call("ask_user", {
                question: "All 90 pages load. How often should they be checked?",
                options: ["Every night", "Before each deploy", "Only when I ask"],
              }),
            ],
      [say("Noted. A schedule can do that for you: see **Schedules**.")],
    ],
  },
  {
    project: "storefront",
    name: "Rate-limit the login endpoint",
    mode: "auto-edit",
    limits: { maxCostUsd: 2 },
    message: "Someone is guessing passwords on /login. Add a rate limit.",
    steps: RATE_LIMIT,
  },
];
