import type { Client } from "../../protocol/client.ts";
import type { TaskView } from "../../protocol/shapes.ts";
import { secondsOf } from "../../protocol/tasks.ts";
import { printable, truncateToWidth } from "../../tui/ansi.ts";
import { parseKey } from "../../tui/keys.ts";
import type { Look } from "./look.ts";

const STOP_KEYS = ["x", "delete"];

/** Rows of tasks, of which one may be stopped with two presses. */
export class TaskRows {
  readonly #client: Client;
  readonly #look: Look;
  readonly #stopping = new Set<string>();
  /** The task that the first press was on. */
  #armed: string | undefined;

  constructor(client: Client, look: Look) {
    this.#client = client;
    this.#look = look;
  }

  /** Any key but a second press on the same task calls the stop off. True when the key has been used. */
  handleInput(data: string, selected: TaskView | undefined): boolean {
    const armed = this.#armed;
    this.#armed = undefined;
    if (!STOP_KEYS.includes(parseKey(data) ?? ""))
      return armed !== undefined && this.#look.keybindings.matches(data, "select.cancel");
    if (selected?.state !== "running" || this.#stopping.has(selected.id)) return true;
    if (armed === selected.id) {
      this.#stopping.add(armed);
      this.#client.tell("stop_task", { taskId: armed });
    } else this.#armed = selected.id;
    return true;
  }

  render(task: TaskView, isSelected: boolean, width: number): string {
    const { theme } = this.#look;
    const isRunning = task.state === "running";
    const colours = {
      running: theme.accent,
      ok: theme.success,
      failed: theme.error,
      stopped: theme.muted,
      "needs-login": theme.warning,
    };
    const state = isRunning && this.#stopping.has(task.id) ? "stopping" : task.state;
    const status =
      isRunning && this.#armed === task.id
        ? theme.warning("x again to stop")
        : `${colours[task.state](state.padEnd(8))} ${theme.muted(`${secondsOf(task)} s`.padStart(6))}`;
    return truncateToWidth(
      `${isSelected ? theme.accent("❯") : " "} ${status}  ${printable(task.label)} ${theme.muted(task.id)}`,
      width,
    );
  }
}
