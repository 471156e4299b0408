import type { SlashCommand } from "../../agent/plugin.ts";
import type { Task } from "../../agent/tasks.ts";
import { tail } from "../../system/text.ts";
import { printable, truncateToWidth } from "../../tui/ansi.ts";
import type { App } from "./app.ts";
import { keyName } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import { TaskRows } from "./task-rows.ts";

const PANEL_ID = "tasks";
const REFRESH_MS = 500;
const MAX_ROWS = 8;
const OUTPUT_ROWS = 8;

/** The background tasks, newest first, with the end of the selected one's output. */
class TasksPanel implements Panel {
  readonly takesText = true;
  readonly #app: App;
  readonly #rows: TaskRows;
  #selectedId: string | undefined;
  #refresh: Timer | undefined;

  constructor(app: App) {
    this.#app = app;
    this.#rows = new TaskRows(app.driver.runtime.services.tasks, app.look);
  }

  handleInput(data: string): void {
    const { look, panels } = this.#app;
    const { tasks, index } = this.#current();
    if (this.#rows.handleInput(data, tasks[index]?.view)) return;
    const step = look.keybindings.pick(data, { "select.up": -1, "select.down": 1 });
    if (step) this.#selectedId = tasks.at((index + step) % tasks.length)?.view.id;
    else if (look.keybindings.pick(data, { "select.cancel": true, "select.confirm": true })) panels.close(PANEL_ID);
  }

  render(width: number, height: number): string[] {
    const { look, tui } = this.#app;
    const room = width - FRAME_WIDTH;
    const { tasks, index } = this.#current();
    clearTimeout(this.#refresh);
    if (tasks.some(({ view }) => view.state === "running"))
      this.#refresh = setTimeout(() => tui.requestRender(), REFRESH_MS).unref();

    const hints = hintRows(["↑↓ move", "x x stop", `${keyName(look, "select.cancel")} close`], room, look);
    const shown = Math.max(1, Math.min(MAX_ROWS, height - hints.length - 1));
    const first = Math.max(0, index - shown + 1);
    const rows = tasks
      .slice(first, first + shown)
      .map(({ view }) => this.#rows.render(view, view.id === this.#selectedId, room));
    const spare = Math.min(OUTPUT_ROWS, height - hints.length - rows.length - 2);
    const output = printable(tail(tasks[index]?.output() ?? "", 4000)).trimEnd();
    const last = output && spare > 0 ? ["", ...output.split("\n").slice(-spare)] : [];
    const title = look.theme.bold("Tasks") + look.theme.muted(` ${index + 1}/${tasks.length}`);
    return framed(
      [title, ...rows, ...last.map((row) => row && look.theme.muted(truncateToWidth(row, room))), ...hints],
      width,
      look.theme.border,
    );
  }

  /** The selection follows a task and not a place, so that a task which starts meanwhile is never stopped by mistake. */
  #current(): { tasks: Task[]; index: number } {
    const tasks = this.#app.driver.runtime.services.tasks.list().reverse();
    const selected =
      tasks.find(({ view }) => view.id === this.#selectedId) ??
      tasks.find(({ view }) => view.state === "running") ??
      tasks[0];
    this.#selectedId = selected?.view.id;
    return { tasks, index: selected ? tasks.indexOf(selected) : 0 };
  }
}

/** With no argument, `/tasks` opens the panel. The rest is the same in every front end. */
export const tasksCommand = (app: App): SlashCommand => ({
  name: "tasks",
  argumentHint: "[ID|stop ID]",
  description: "Watch and stop background tasks",
  async run(args, signal) {
    const { runtime } = app.driver;
    if (args.trim() || !runtime.services.tasks.list().length) return runtime.runCommand("tasks", args, signal);
    app.panels.open(PANEL_ID, new TasksPanel(app), false);
    return undefined;
  },
});
