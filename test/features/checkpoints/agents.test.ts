import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { rewindSession } from "../../../src/features/checkpoints/live.ts";
import { promptOf, turnOf } from "../../support/agents.ts";
import { commitAll, writeFiles } from "../../support/files.ts";
import type { Turn, TurnFunction } from "../../support/model-server/server.ts";
import { until } from "../../support/wait.ts";
import { createWorld, type WorldOptions } from "../../support/world.ts";
import { edit, fingerprint, sh, write } from "./support.ts";

const { signal } = new AbortController();
const does = (...toolCalls: NonNullable<Turn["toolCalls"]>): Turn => ({ toolCalls });
const inBackground = does({ name: "task", args: { prompt: "child", background: true } });
const waitFor = (name: string) => `until [ -e ../${name} ]; do sleep 0.01; done`;

/** Each conversation follows the turns given for its first prompt, and then says that it is done. */
async function worldOf(turns: Record<string, (Turn | TurnFunction)[]>, options: WorldOptions = {}) {
  const world = await createWorld({
    files: { "a.txt": "a\n" },
    ...options,
    script(request) {
      const turn = turns[promptOf(request)]?.[turnOf(request)] ?? { text: "Done." };
      return typeof turn === "function" ? turn(request) : turn;
    },
  });
  const open = (name: string) => writeFiles(world.root, { [name]: "" });
  const reached = (name: string) => until(() => existsSync(join(world.root, name)));
  return { ...world, openSession: () => world.open({}, { frontEnd: "interactive" }), open, reached };
}

async function settled(session: any) {
  await Promise.all(session.services.tasks.list().map(({ done }: any) => done));
  await session.idle();
}

test("a background subagent's command that outlasts the run is rewound, but not while it runs", async () => {
  const world = await worldOf({
    Go: [inBackground, () => world.reached("started").then(() => ({ text: "Started." }))],
    child: [does(sh(`touch ../started; ${waitFor("go")}; rm a.txt`))],
  });
  const { session, conversation } = await world.openSession();
  await session.prompt("Go");
  await expect(rewindSession(session)).rejects.toThrow(/has to wait until agent-.*\/tasks stop agent-/);
  expect((await conversation.runCommand("diff", "", signal)).text).toBe("This session has changed no file.");
  world.open("go");
  await settled(session);
  expect(await rewindSession(session)).toMatchObject({ files: [{ path: "a.txt", action: "recreate" }], gaps: [] });
  expect(world.read("a.txt")).toBe("a\n");
});

test("a command that spans a prompt is split between the two turns", async () => {
  const world = await worldOf({
    Go: [inBackground],
    child: [does(sh(`touch early ../started; ${waitFor("go")}; touch late`))],
  });
  const { session } = await world.openSession();
  await session.prompt("Go");
  await world.reached("started");
  await session.prompt("And?");
  world.open("go");
  await settled(session);
  const pathsOf = async (turn: number) => (await rewindSession(session, { turn })).files.map(({ path }) => path);
  expect([await pathsOf(2), await pathsOf(1)]).toEqual([["late"], ["early"]]);
});

test("what the user changes between a background subagent's calls stays", async () => {
  const world = await worldOf({
    Go: [inBackground],
    child: [
      () => world.reached("go").then(() => does(write("one", "1"))),
      () => {
        writeFiles(world.cwd, { mine: "mine" });
        return does(sh("touch two"));
      },
    ],
  });
  const { session } = await world.openSession();
  await session.prompt("Go");
  world.open("go");
  await settled(session);
  expect((await rewindSession(session)).files.map(({ path }) => path)).toEqual(["one", "two"]);
});

test("what an agent writes in its worktree is no part of a rewind or of /diff", async () => {
  const world = await worldOf(
    { Go: [does({ name: "task", args: { prompt: "child", agent: "apart" } })], child: [does(edit("a.txt", "a", "b"))] },
    { config: { agents: { apart: { worktree: true } } } },
  );
  commitAll(world.cwd);
  const { session, conversation } = await world.openSession();
  await session.prompt("Go");
  expect(JSON.stringify(session.messages)).toContain("on the branch ama/apart-");
  expect((await conversation.runCommand("diff", "", signal)).text).toBe("This session has changed no file.");
  expect((await rewindSession(session)).files).toEqual([]);
});

test("ama rewind takes back a workflow run, with a command that outlasted another agent", async () => {
  const script = 'await parallel([async () => (await agent("quick"), agent("last")), () => agent("slow")]);';
  const world = await worldOf(
    {
      quick: [does(sh(`touch one; ${waitFor("started")}`))],
      slow: [does(sh(`touch ../started; ${waitFor("go")}; rm a.txt`))],
      last: [
        () => {
          world.open("go");
          return { text: "Done." };
        },
      ],
    },
    { files: { "a.txt": "a\n", "w.js": script } },
  );
  const before = fingerprint(world.cwd);
  const ran = await world.run(["workflow", "run", "w.js", "--permission-mode", "full-auto"]);
  const [after, id] = [fingerprint(world.cwd), /run: (\w+)/.exec(ran.stderr)![1]!];
  expect(Object.keys(after).sort()).toEqual(["one", "w.js"]);
  expect((await world.run(["rewind", id, "--turn", "2"])).code).toBe(2);
  expect((await world.run(["rewind", id, "--yes"])).stdout).toStartWith("Back to before the workflow run: ");
  expect(fingerprint(world.cwd)).toEqual(before);
  await world.run(["rewind", id, "--undo", "--yes"]);
  expect(fingerprint(world.cwd)).toEqual(after);
});
