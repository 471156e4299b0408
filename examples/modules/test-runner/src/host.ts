import { watch } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { type ModuleDeps, type ModuleTool, type MountedModule, sessionIdOf } from "ama-agent/module";
import { findCommand, type TestCommand } from "./command.ts";
import { DECLARED_TOOLS } from "./declared-tools.ts";
import type { Overview } from "./history.ts";
import {
  describe,
  failuresIn,
  historyOf,
  lastLines,
  MAX_LINES,
  type Report,
  reportStore,
  verdictOf,
} from "./report.ts";

const TITLE = { en: "Tests", zh: "测试" };
const NO_COMMAND = "This project has no test command that is known.";
const LINES_ON_FAILURE = 60;

export function mount(deps: ModuleDeps): MountedModule {
  const reports = reportStore(deps.dataDir, deps.workspace);
  const commandIn = (folder: string) => findCommand(folder, deps.env.TEST_COMMAND);

  const runs = deps.longTasks.create<{ command: TestCommand; cwd: string }, Report>({
    key: "tests",
    async run({ payload: { command, cwd }, onStep, signal }) {
      const startedAt = Date.now();
      const onOutput = (text: string) => text.trim() && onStep({ kind: "output", text: lastLines(text, 1) });
      const { exitCode, stdout, stderr } = await deps.run(command.argv, { cwd, signal, onOutput, env: { CI: "1" } });
      signal.throwIfAborted();
      const output = stripVTControlCharacters(stdout + stderr);
      const report: Report = {
        version: 1,
        command: command.shown,
        passed: exitCode === 0,
        seconds: Math.round((Date.now() - startedAt) / 1000),
        endedAt: new Date().toISOString(),
        failures: exitCode === 0 ? [] : failuresIn(output),
        output: lastLines(output, MAX_LINES),
      };
      if (cwd === deps.workspace) reports.save({ ...report, earlier: historyOf(reports.load()) });
      return report;
    },
    outcome: (report) => ({ state: report.passed ? "ok" : "failed", text: verdictOf(report) }),
    stopped: () => "The tests were stopped before they ended.",
    view: ({ payload }) => ({ label: payload.command.shown }),
  });

  const runTool: ModuleTool = {
    name: DECLARED_TOOLS.run.name,
    description:
      "Run the project's tests, wait, and get the failures. It only previews the command, unless confirm is true. A run in progress is joined.",
    parameters: {
      type: "object",
      properties: {
        confirm: { type: "boolean", description: "Run. The user is asked" },
        wait: { type: "boolean", description: "False only starts them" },
      },
    },
    async execute({ confirm, wait = true }, exec) {
      const { cwd, signal } = exec;
      const command = commandIn(cwd);
      if (!command) return { content: NO_COMMAND, isError: true };
      if (!confirm) return `Would run ${command.shown} in ${cwd}. To go ahead, call again with confirm: true.`;
      const session = sessionIdOf(exec) ?? undefined;
      const run = runs.start({ payload: { command, cwd }, target: cwd, session });
      if (!wait) return `The tests are running, as ${run.id}. ${DECLARED_TOOLS.result.name} will have the result.`;
      // An interrupt stops only a run that this caller started.
      const stop = () => run.session === session && runs.stop(run.id, { session });
      signal.addEventListener("abort", stop);
      const unsubscribe = runs.subscribe(() => exec.onUpdate(run.steps.slice(-3).join("\n")));
      await run.done;
      unsubscribe();
      signal.removeEventListener("abort", stop);
      if (!run.result) return { content: run.text ?? "", isError: true };
      return { content: describe(run.result, run.result.passed ? 0 : LINES_ON_FAILURE), isError: !run.result.passed };
    },
  };

  const resultTool: ModuleTool = {
    name: DECLARED_TOOLS.result.name,
    description: "Get the result of the last test run, whoever started it. It runs nothing.",
    parameters: {
      type: "object",
      properties: {
        lines: { type: "integer", minimum: 0, maximum: MAX_LINES, description: "Lines of output to add; 0 by default" },
      },
    },
    execute({ lines = 0 }) {
      const report = reports.load();
      const content = report
        ? describe(report, Number(lines)) + (runs.live().length ? "\nA newer run is in progress." : "")
        : `No run has ended in this project yet. Call ${DECLARED_TOOLS.run.name}.`;
      const command = commandIn(deps.workspace)?.shown;
      return {
        content,
        structured: { command, failures: report?.failures ?? [], history: historyOf(report) } satisfies Overview,
      };
    },
  };

  return {
    registerTools: () => [runTool, resultTool],
    longTasks: runs,

    needsApproval({ name, args }) {
      if (name !== runTool.name || !args.confirm) return { kind: "read" };
      return {
        kind: "ask",
        question: { en: "Run the project's tests?", zh: "要运行项目的测试吗？" },
        fallback: { en: "The project's own code runs.", zh: "将会执行项目自己的代码。" },
      };
    },

    approvalDetail({ cwd }) {
      const command = commandIn(cwd);
      if (!command) return { blocked: NO_COMMAND };
      return [
        { en: `Command: ${command.shown}`, zh: `命令：${command.shown}` },
        { en: `In: ${cwd}`, zh: `目录：${cwd}` },
      ];
    },

    card() {
      const command = commandIn(deps.workspace);
      if (!command) return { title: TITLE, error: NO_COMMAND, fix: "Set TEST_COMMAND, and start ama again." };
      const report = reports.load();
      const last = report && `${verdictOf(report)}, ${new Date(report.endedAt).toLocaleString()}`;
      return {
        title: TITLE,
        facts: [
          { label: "Command", value: command.shown },
          { label: "Last run", value: last ?? "None yet" },
        ],
        table: { columns: ["Failed"], rows: report?.failures.map((name) => [name]) ?? [] },
        buttons: [{ id: "run", label: "Run the tests", tool: runTool.name, args: { confirm: true } }],
      };
    },

    gate: {
      deniedTools: ({ workspace }) => (workspace && commandIn(workspace) ? [] : [runTool.name, resultTool.name]),
      subscribe(listener) {
        const watcher = watch(deps.workspace, { persistent: false }, listener);
        return () => watcher.close();
      },
    },
  };
}
