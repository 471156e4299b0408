import { describe, expect, test } from "bun:test";
import { isolationProblem } from "../../scripts/eval/box.ts";
import { checkTask, openTask } from "../../scripts/eval/task.ts";
import { TASKS } from "../../scripts/eval/tasks/index.ts";
import { findToolchain, programFor } from "../../scripts/eval/toolchains.ts";

// Only the project's own scripts run here, so a machine with no isolation can run them too.
const isolated = !isolationProblem();

describe.each([...new Set(TASKS.map(({ language }) => language))])("a %s task", (language) => {
  const tasks = TASKS.filter((task) => task.language === language);
  let toolchain;

  test.skipIf(!Bun.which(programFor(language))).each(tasks)(
    "$id fails its check until it is done",
    async (task) => {
      toolchain ??= findToolchain(language)!;
      using box = await openTask(task, { isolated, toolchains: [toolchain] });
      expect((await checkTask(task, box)).solved).toBe(false);
      if (task.failingTests) expect((await box.shell(task.failingTests)).code).not.toBe(0);

      expect(await box.shell(task.solution)).toMatchObject({ code: 0 });
      const { solved, stdout, stderr } = await checkTask(task, box);
      expect(solved, stdout + stderr).toBe(true);
      if (task.failingTests) expect(await box.shell(task.failingTests)).toMatchObject({ code: 0 });
    },
    240_000,
  );

  test("has as many beside it in the tuning half as in the held-out half", () => {
    expect(tasks.filter(({ half }) => half === "tuning")).toHaveLength(tasks.length / 2);
  });
});
