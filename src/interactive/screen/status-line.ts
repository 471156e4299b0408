import type { AgentEvent } from "../../agent/events.ts";
import type { Session } from "../../agent/session.ts";
import { modelName } from "../../model/messages.ts";
import { formatCost } from "../../model/usage.ts";
import type { PermissionMode } from "../../permissions/modes.ts";
import { sessionStats } from "../../runtime/session-stats.ts";
import { count, oneLine } from "../../system/text.ts";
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

/** The mode and the model on the left, and the session's figures on the right. */
export class StatusLine implements Component {
  session: Session | undefined;
  readonly #look: Look;
  readonly #items = new Map<string, string>();
  readonly #runningTasks = new Set<string>();
  #cache: { width: number; rows: string[] } | undefined;

  constructor(look: Look) {
    this.#look = look;
  }

  handle(event: AgentEvent): void {
    if (event.type === "status") {
      if (event.text) this.#items.set(event.key, printable(oneLine(event.text, 80)));
      else this.#items.delete(event.key);
    } else if (event.type === "task_update") {
      this.#runningTasks[event.task.state === "running" ? "add" : "delete"](event.task.id);
    }
    if (event.type !== "message_update") this.invalidate();
  }

  invalidate(): void {
    this.#cache = undefined;
  }

  render(width: number): string[] {
    if (!this.session) return [""];
    if (this.#cache?.width !== width) this.#cache = { width, rows: this.#layOut(this.session, width) };
    return this.#cache.rows;
  }

  #layOut(session: Session, width: number): string[] {
    const look = this.#look;
    const { theme } = look;
    const { mode } = session.permissions;
    const { contextTokens, contextWindow, costUsd, cacheHitRate, estimated } = sessionStats(session);
    const model = printable(width < 60 ? session.model.id : modelName(session.model));
    const left = [theme[MODE_COLOURS[mode]](mode), theme.muted(model), theme.muted(session.thinking ?? "")];
    const right = [
      ...[...this.#items.values()].map(theme.muted),
      this.#runningTasks.size ? theme.accent(count(this.#runningTasks.size, "task")) : "",
      ...new Meter(contextTokens / contextWindow, { label: "ctx", cells: 5, theme }).render(width),
      costUsd === undefined ? "" : theme.muted(`${estimated ? "~" : ""}${formatCost(costUsd)}`),
      cacheHitRate === undefined ? "" : theme.muted(`cache ${Math.round(cacheHitRate * 100)}%`),
    ];
    const [start = "", end = ""] = [left, right].map((parts) => flow(parts, Number.POSITIVE_INFINITY, look).join(""));
    const spare = width - visibleWidth(start + end);
    if (spare >= 2) return [start + " ".repeat(spare) + end];
    return flow([...left, ...right], width, look)
      .slice(0, MAX_ROWS)
      .map((row) => truncateToWidth(row, width));
  }
}
