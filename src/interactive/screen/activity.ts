import type { AgentEvent } from "../../protocol/events.ts";
import { formatTokens } from "../../protocol/wording.ts";
import { oneLine } from "../../system/text.ts";
import { printable, truncateToWidth } from "../../tui/ansi.ts";
import type { Component } from "../../tui/component.ts";
import { Loader } from "../../tui/components/loader.ts";
import type { TUI } from "../../tui/tui.ts";
import { todosOf } from "../wording.ts";
import { keyName, type Look } from "./look.ts";

const MAX_QUEUED_SHOWN = 3;

/** What the agent is doing, and the messages that wait for it. Its spinner is the interface's only repeating timer. */
export class Activity implements Component {
  readonly #loader: Loader;
  readonly #look: Look;
  readonly #waitsForCommand: () => boolean;
  readonly #held = new Set<{ row: string }>();
  #queued: string[] = [];
  #phase = "Working";
  #todo: string | undefined;
  #inputChars = 0;
  #busySince: number | undefined;

  constructor(tui: TUI, look: Look, waitsForCommand: () => boolean) {
    this.#waitsForCommand = waitsForCommand;
    this.#look = look;
    this.#loader = new Loader(tui, "", look);
  }

  /** For how long there has been work, in milliseconds. */
  get elapsedMs(): number {
    return Date.now() - (this.#busySince ?? Date.now());
  }

  setBusy(busy: boolean, waitingForUser: boolean): void {
    this.#busySince = busy ? (this.#busySince ?? Date.now()) : undefined;
    if (!busy) [this.#phase, this.#todo] = ["Working", undefined];
    if (busy && !waitingForUser) this.#loader.start(this.#busySince);
    else this.#loader.stop();
  }

  /** Shows input that waits for a command to finish. */
  showUntil(text: string, sent: Promise<unknown>): void {
    const held = { row: `↳ next: ${printable(oneLine(text, 200))}` };
    this.#held.add(held);
    void sent.then(() => this.#held.delete(held));
  }

  handle(event: AgentEvent): void {
    if (event.type === "message_update" && event.kind === "toolInput") {
      this.#inputChars += event.delta.length;
      const size = this.#inputChars > 1000 ? ` (${formatTokens(this.#inputChars)} characters)` : "";
      this.#phase = `Preparing ${printable(oneLine(event.toolName ?? "", 40))}${size}`;
    } else if (event.type === "message_update") this.#phase = event.kind === "text" ? "Writing" : "Thinking";
    else if (event.type === "retry") this.#phase = "Waiting to try again";
    else if (event.type === "message_start" || event.type === "message_end")
      [this.#phase, this.#inputChars] = ["Working", 0];
    else if (event.type === "tool_execution_end" && todosOf(event))
      this.#todo = todosOf(event)?.find(({ status }) => status === "in_progress")?.content;
    else if (event.type === "queue_update") {
      const labelled = (label: string) => (text: string) => `↳ ${label}: ${printable(oneLine(text, 200))}`;
      this.#queued = [...event.steering.map(labelled("steering")), ...event.followUps.map(labelled("follow-up"))];
    }
  }

  render(width: number): string[] {
    const { theme } = this.#look;
    this.#loader.message = this.#phase === "Working" && this.#todo ? printable(oneLine(this.#todo, 50)) : this.#phase;
    const moving = this.#waitsForCommand() ? ` · ${keyName(this.#look, "app.background")} to background` : "";
    this.#loader.hint = `${keyName(this.#look, "app.interrupt")} to interrupt${moving}`;
    const hidden = this.#queued.length - MAX_QUEUED_SHOWN;
    const hint = `${hidden > 0 ? `${hidden} more · ` : ""}${keyName(this.#look, "app.unqueue")} to edit`;
    const queued = this.#queued.length ? [...this.#queued.slice(0, MAX_QUEUED_SHOWN), `  ${hint}`] : [];
    const waiting = [...[...this.#held].slice(0, MAX_QUEUED_SHOWN).map(({ row }) => row), ...queued];
    return [...this.#loader.render(width), ...waiting.map((row) => theme.muted(truncateToWidth(`  ${row}`, width)))];
  }
}
