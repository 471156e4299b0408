import type { TaskView } from "../../protocol/shapes.ts";
import { tail } from "../../system/text.ts";
import { printable, truncateToWidth } from "../../tui/ansi.ts";
import type { OwnCommand } from "../driver.ts";
import { keyName } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import type { ScreenParts } from "./parts.ts";
import { TaskRows } from "./task-rows.ts";

const PANEL_ID = "tasks";
const REFRESH_MS = 500;
const MAX_ROWS = 8;
const OUTPUT_ROWS = 8;

/** The background tasks, newest first, with the end of the selected one's output. */
class TasksPanel implements Panel {
  readonly takesText = true;
  readonly #app: ScreenParts;
  readonly #rows: TaskRows;
  #selectedId: string | undefined;
  #refresh: Timer | undefined;
  #output = { of: "", text: "" };

  constructor(app: ScreenParts) {
    this.#app = app;
    this.#rows = new TaskRows(app.driver.client, app.look);
  }

  handleInput(data: string): void {
    const { look, panels } = this.#app;
    const { tasks, index } = this.#current();
    if (this.#rows.handleInput(data, tasks[index])) return;
    const step = look.keybindings.pick(data, { "select.up": -1, "select.down": 1 });
    if (step) this.#selectedId = tasks.at((index + step) % tasks.length)?.id;
    else if (look.keybindings.pick(data, { "select.cancel": true, "select.confirm": true })) panels.close(PANEL_ID);
  }

  render(width: number, height: number): string[] {
    const { look, tui } = this.#app;
    const room = width - FRAME_WIDTH;
    const { tasks, index } = this.#current();
    clearTimeout(this.#refresh);
    if (this.#selectedId) void this.#fetchOutput(this.#selectedId);
    if (tasks.some(({ state }) => state === "running"))
      this.#refresh = setTimeout(() => tui.requestRender(), REFRESH_MS).unref();

    const hints = hintRows(["↑↓ move", "x x stop", `${keyName(look, "select.cancel")} close`], room, look);
    const shown = Math.max(1, Math.min(MAX_ROWS, height - hints.length - 1));
    const first = Math.max(0, index - shown + 1);
    const rows = tasks
      .slice(first, first + shown)
      .map((task) => this.#rows.render(task, task.id === this.#selectedId, room));
    const spare = Math.min(OUTPUT_ROWS, height - hints.length - rows.length - 2);
    const output = this.#output.of === this.#selectedId ? this.#output.text : "";
    const last = output && spare > 0 ? ["", ...output.split("\n").slice(-spare)] : [];
    const title = look.theme.bold("Tasks") + look.theme.muted(` ${index + 1}/${tasks.length}`);
    return framed(
      [title, ...rows, ...last.map((row) => row && look.theme.muted(truncateToWidth(row, room))), ...hints],
      width,
      look.theme.border,
    );
  }

  async #fetchOutput(taskId: string): Promise<void> {
    const { driver, tui } = this.#app;
    const { output } = await driver.client.request("get_task_output", { taskId }).catch(() => ({ output: "" }));
    const fetched = { of: taskId, text: printable(tail(output, 4000)).trimEnd() };
    if (Bun.deepEquals(fetched, this.#output)) return;
    this.#output = fetched;
    tui.requestRender();
  }

  /** The selection follows a task and not a place, so that a task which starts meanwhile is never stopped by mistake. */
  #current(): { tasks: TaskView[]; index: number } {
    const tasks = this.#app.driver.client.view.tasks.toReversed();
    const selected =
      tasks.find(({ id }) => id === this.#selectedId) ?? tasks.find(({ state }) => state === "running") ?? tasks[0];
    this.#selectedId = selected?.id;
    return { tasks, index: selected ? tasks.indexOf(selected) : 0 };
  }
}

/** With no argument, `/tasks` opens the panel. The rest is the same in every front end. */
export const tasksCommand = (app: ScreenParts): OwnCommand => ({
  name: "tasks",
  argumentHint: "[ID|stop ID]",
  description: "Watch and stop background tasks",
  async run(args, signal) {
    const { client } = app.driver;
    if (args.trim() || !client.view.tasks.length) return client.request("run_command", { name: "tasks", args }, signal);
    app.panels.open(PANEL_ID, new TasksPanel(app), false);
    return undefined;
  },
});
