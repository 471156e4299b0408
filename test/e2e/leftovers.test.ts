import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { canMountProc } from "../support/bare-root.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const BYPASS = ["-p", "Go", "--permission-mode", "bypass"];

test.if(process.platform === "linux").each(["timeout 30", "env -i timeout 30", "setsid"])(
  "after kill -9, a command that `%s` took out of its process group ends too",
  async (wrapper) => {
    const command = `${wrapper} sh -c 'echo $$ >pid.tmp; mv pid.tmp pid; echo up; exec sleep 30' | cat`;
    const world = await createWorld({ script: [call("bash", { command })] });
    const { child, output } = world.spawn([...BYPASS, "--output-format", "stream-json"]);
    await until(() => output.stdout.includes("tool_execution_update") && existsSync(join(world.cwd, "pid")));
    const pid = Number(world.read("pid"));
    expect(isAlive(pid)).toBe(true);
    child.kill("SIGKILL");
    await until(() => !isAlive(pid));
  },
);

test.if(canMountProc)("as PID 1, orphans are reaped, and commands keep their exit codes", async () => {
  const orphan = (code: number) => ({ name: "bash", args: { command: `(sleep 0.01 & echo $! >>pids); exit ${code}` } });
  const codes = Array.from({ length: 20 }, (_, i) => i + 1);
  const command = "for pid in $(cat pids); do while [ -e /proc/$pid ]; do sleep 0.01; done; done; echo gone";
  const script = [{ toolCalls: codes.map(orphan) }, call("bash", { command, timeoutMs: 5000 }), { text: "Done." }];
  const world = await createWorld({ script });
  const wrapper = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"];
  expect((await world.run(BYPASS, { wrapper })).code).toBe(0);
  expect(toolResults(world.requests[2]!)).toEqual([...codes.map((code) => `[Exit code ${code}.]`), "gone"]);
});
