import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as fc from "fast-check";
import { rewindSession } from "../../../src/features/checkpoints/live.ts";
import { promptOf } from "../../support/agents.ts";
import { runCleanups } from "../../support/cleanup.ts";
import { commitAll, writeFiles } from "../../support/files.ts";
import { until } from "../../support/wait.ts";
import { createWorld } from "../../support/world.ts";
import { fingerprint, pathsOf, sh, write } from "./support.ts";

const INSIDE = ["a.txt", "src/b.txt", "data/c.csv", "data/deep/d.csv", "app.db", "small.db"];
const BEYOND = ["build/e.bin", "../outside/f.txt", "../outside/deep/g.txt"];
const NEW = ["new", "src/new", "data/new", "new.db"];
const files = {
  ".gitignore": "data/\nbuild/\n*.db\n",
  ...Object.fromEntries([...INSIDE, ...BEYOND].map((path) => [path, `first ${path}\n`])),
  "app.db": "a large database\n".repeat(70_000),
};

const commandsOver = (paths: string[]) => {
  const path = fc.constantFrom(...paths);
  return fc.oneof(
    fc.tuple(fc.constantFrom("mv", "cp -r", "cp -pr"), path, path).map((words) => words.join(" ")),
    fc.tuple(path, path).map(([from, to]) => `cat ${from} > ${to} && rm ${from}`),
    path.map((to) => `rm -rf ${to}`),
    path.map((to) => `echo changed > ${to}`),
    path.map((to) => `sed -i s/first/second/ ${to}`),
  );
};
const inside = [...INSIDE, ...NEW, "src", "data", "data/deep"];
const anywhere = [...inside, ...BEYOND, "build", "../outside/deep", "../outside/new"];
const call = fc.oneof(
  { weight: 4, arbitrary: commandsOver(anywhere).map(sh) },
  // In a script, which names nothing beforehand. Beyond the workspace, only what it brings in can be seen.
  { weight: 3, arbitrary: commandsOver(inside).map((script) => ({ script })) },
  fc.tuple(fc.constantFrom(...BEYOND), fc.constantFrom("new", "a.txt")).map((to) => ({ script: `mv ${to.join(" ")}` })),
  fc.constantFrom(...INSIDE, ...BEYOND, ...NEW).map((path) => write(path, "written\n")),
);
const other = fc.record({
  path: fc.constantFrom("a.txt", "src/b.txt", "new", "theirs", "data/theirs"),
  byCommand: fc.boolean(),
  during: fc.boolean(),
});
const steps = fc.array(fc.record({ call, other: fc.option(other, { freq: 2 }) }), { minLength: 1, maxLength: 5 });

/** Each content below the workspace and the folder beside it, with a path that has it. */
function contents(root: string): Map<string, string> {
  const all = ["project", "outside"].flatMap((folder) => Object.entries(fingerprint(root, folder)));
  const own = all.filter(([path, state]) => state.startsWith("100") && !path.includes(".git/"));
  return new Map(own.map(([path, state]) => [state.slice("100644 ".length), join(root, path)]));
}

test("with a second session at work, no content is gone after a rewind unless it says so and names the path", async () => {
  const property = fc.asyncProperty(steps, async (planned) => {
    const pending: Record<string, any[]> = { A: [], B: [] };
    const world = await createWorld({
      files,
      async script(request) {
        const queue = pending[promptOf(request)]!;
        while (typeof queue[0] === "function") await queue.shift()();
        return queue.length ? { toolCalls: [queue.shift()] } : { text: "Done." };
      },
    });
    commitAll(world.cwd);
    const [a, b] = [await world.open({ permissionMode: "bypass" }), await world.open({ permissionMode: "bypass" })];
    const overwrittenByB = new Set<string>();
    const byB = async ({ path, byCommand }: any, n: number) => {
      const text = `B's work ${n}\n`;
      overwrittenByB.add(resolve(world.cwd, path));
      pending.B!.push(
        ...(byCommand ? [sh(`printf "${text}" > ${path}`)] : [{ name: "read", args: { path } }, write(path, text)]),
      );
      await b.session.prompt("B");
    };
    const meanwhile: Promise<unknown>[] = [];
    const movedByScript = new Map<string, string>();
    for (const [n, { call, other }] of planned.entries()) {
      if ("script" in call) writeFiles(world.root, { [`${n}.sh`]: call.script });
      const [, from, to] = /^mv (\S+) (\S+)$/.exec("script" in call ? call.script : "") ?? [];
      if (BEYOND.includes(from!)) movedByScript.set(resolve(world.cwd, from!), to!);
      const command = "script" in call ? `sh ../${n}.sh` : (call.args as any).command;
      if (command && other?.during) {
        pending.A!.push(
          () => {
            const started = until(() => existsSync(join(world.root, `started${n}`)));
            meanwhile.push(started.then(() => byB(other, n)).then(() => writeFiles(world.root, { [`go${n}`]: "" })));
          },
          sh(`${command}; touch ../started${n}; until [ -e ../go${n} ]; do sleep 0.005; done`),
        );
        continue;
      }
      pending.A!.push(...(command ? [sh(command)] : [{ name: "read", args: { path: (call as any).args.path } }, call]));
      if (other) pending.A!.push(() => byB(other, n));
    }

    const atFirst = contents(world.root);
    await a.session.prompt("A");
    await Promise.all(meanwhile);
    const beforeRewind = contents(world.root);
    const result = await rewindSession(a.session);
    const atLast = contents(world.root);

    const named = pathsOf([...result.unrecoverable, ...result.conflicts]).map((path) => resolve(world.cwd, path));
    const isNamed = (path: string) => !result.complete && named.some((each) => !relative(each, path).startsWith(".."));
    const explained = (content: string, path: string) => {
      if (isNamed(path) || (overwrittenByB.has(path) && !beforeRewind.has(content))) return true;
      // Where it came from was never seen, so it is known by where it arrived.
      return movedByScript.has(path) && !beforeRewind.has(content) && !result.complete;
    };
    const gone = (from: Map<string, string>) => [...from].filter(([content]) => !atLast.has(content));
    expect(gone(atFirst).flatMap(([content, path]) => (explained(content, path) ? [] : path))).toEqual([]);
    // Named or not, the rewind itself destroys the last copy of nothing that the session did not write.
    const destroyed = gone(beforeRewind).filter(([content]) => atFirst.has(content) || content.startsWith("B's"));
    expect(destroyed.map(([, path]) => path)).toEqual([]);
    await runCleanups();
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 13), numRuns: Number(process.env.RUNS ?? 30) });
}, 600_000);
