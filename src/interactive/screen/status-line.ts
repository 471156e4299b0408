import type { PermissionMode } from "../../protocol/modes.ts";
import type { State, View } from "../../protocol/shapes.ts";
import { formatCost } from "../../protocol/wording.ts";
import { count, oneLine } from "../../system/text.ts";
import { branchOf } from "../../system/worktrees/branch.ts";
import { printable, truncateToWidth, visibleWidth } from "../../tui/ansi.ts";
import type { Component } from "../../tui/component.ts";
import { Meter } from "../../tui/components/meter.ts";
import { flow, type Look } from "./look.ts";

const MAX_ROWS = 3;

const MODE_COLOURS = {
  plan: "accent",
  default: "muted",
  "auto-edit": "success",
  "full-auto": "warning",
  "dont-ask": "muted",
  bypass: "error",
} as const satisfies Record<PermissionMode, string>;

/** The mode, the model and the branch on the left, and the session's figures on the right. */
export class StatusLine implements Component {
  readonly #look: Look;
  readonly #view: () => View;
  #cache: { width: number; rows: string[] } | undefined;

  constructor(look: Look, view: () => View) {
    this.#look = look;
    this.#view = view;
  }

  invalidate(): void {
    this.#cache = undefined;
  }

  render(width: number): string[] {
    const view = this.#view();
    if (!view.state) return [""];
    if (this.#cache?.width !== width) this.#cache = { width, rows: this.#layOut(view, view.state, width) };
    return this.#cache.rows;
  }

  #layOut({ status, tasks }: View, state: State, width: number): string[] {
    const look = this.#look;
    const { theme } = look;
    const { mode, thinking = "", contextTokens, contextWindow, costUsd } = state;
    const { estimated, inputTokens, cacheReadTokens } = state.usage;
    const model = printable(width < 60 ? state.model.slice(state.model.indexOf("/") + 1) : state.model);
    const branch = printable(oneLine(branchOf(state.cwd) ?? "", 30));
    const running = tasks.filter((task) => task.state === "running").length;
    const left = [theme[MODE_COLOURS[mode]](mode), theme.muted(model), theme.muted(thinking), theme.muted(branch)];
    const right = [
      ...Object.values(status).map((text) => theme.muted(printable(oneLine(text, 80)))),
      running ? theme.accent(count(running, "task")) : "",
      ...new Meter(contextTokens / contextWindow, { label: "ctx", cells: 5, theme }).render(width),
      costUsd === undefined ? "" : theme.muted(`${estimated ? "~" : ""}${formatCost(costUsd)}`),
      inputTokens ? theme.muted(`cache ${Math.round((100 * cacheReadTokens) / inputTokens)}%`) : "",
    ];
    const [start = "", end = ""] = [left, right].map((parts) => flow(parts, Number.POSITIVE_INFINITY, look).join(""));
    const spare = width - visibleWidth(start + end);
    if (spare >= 2) return [start + " ".repeat(spare) + end];
    return flow([...left, ...right], width, look)
      .slice(0, MAX_ROWS)
      .map((row) => truncateToWidth(row, width));
  }
}
