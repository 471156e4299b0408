import { join } from "node:path";
import type { Task } from "../../../agent/tasks.ts";
import type { ToolResult } from "../../../agent/tool.ts";
import { messageOf } from "../../../system/errors.ts";
import { workspaceKey } from "../../../system/paths.ts";
import { redactData } from "../../../system/text.ts";
import { type CardBody, cardOf, plainCard } from "../card.ts";
import { localeOf } from "../locale.ts";
import { describeError, inTime, LOOKUP_TIMEOUT_MS } from "../mount.ts";
import { type BuildOptions, LiveBuild } from "./live-build.ts";
import { LiveCard } from "./live-card.ts";
import { LongTasks } from "./long-tasks.ts";
import { isInQuery } from "./queries.ts";
import { RunHistory, type RunRow } from "./run-history.ts";

export interface SlotOptions extends Pick<BuildOptions, "store" | "services" | "workspace" | "importCode"> {
  preset(): string;
  warn(message: string): void;
  onTaskEnd(task: Task): void;
}

/** A module's place in a workspace. Builds come and go; its long tasks, running writes and card stay. */
export class Slot {
  readonly name: string;
  readonly inProgress = new Map<string, Promise<ToolResult>>();
  readonly card: LiveCard;
  live: LiveBuild | undefined;
  /** The build that was last tried. Undefined while the module is hidden. */
  tried: string | undefined;
  /** Why that build is not the live one. */
  problem: string | undefined;
  /** Whether the problem is a tool's name, which another change may set free. */
  clashes = false;
  /** The last build that `ama module build` turned down, and the user was told of. */
  reported: string | undefined;
  /** Its position on the panel. */
  place = 0;
  readonly #options: SlotOptions;
  readonly #history: RunHistory;
  #stored: RunRow[] = [];
  readonly #longTasks: LongTasks;

  constructor(name: string, options: SlotOptions) {
    const { services, workspace, store } = options;
    const recorded = new WeakSet<Task>();
    this.#history = new RunHistory(join(store.home(name), "runs", workspaceKey(workspace)));
    this.name = name;
    this.#options = options;
    this.#longTasks = new LongTasks({
      tasks: services.tasks,
      workspace,
      locale: localeOf(services.env),
      onError: (error) => this.#warn(`a long task's callback failed: ${messageOf(error)}`),
      onChange: (task, row) => {
        const isLive = task.view.state === "running";
        if (isLive) this.card.refreshRows();
        else options.onTaskEnd(task);
        if (!isLive) void this.card.refresh();
        if (isLive && recorded.has(task)) return;
        recorded.add(task);
        if (this.tried || !isLive) this.#history.write(redactData(row(), services.secrets));
      },
    });
    this.card = new LiveCard(name, services, {
      body: () => (this.tried ? this.#cardBody() : undefined),
      rows: () => this.#longTasks.rows(this.#stored),
      frame: (revision) => ({
        place: this.place,
        tools: this.live?.tools.map((tool) => tool.name) ?? [],
        client: this.live?.client && { ...this.live.client, revision },
      }),
    });
  }

  load(build: string): Promise<LiveBuild> {
    return LiveBuild.load({
      ...this.#options,
      name: this.name,
      build,
      longTasks: this.#longTasks,
      refresh: () => void this.card.refresh({ keepsAnswers: isInQuery() }),
      warn: (message) => this.#warn(message),
    });
  }

  #warn(message: string): void {
    this.#options.warn(`The module ${this.name}: ${message}`);
  }

  async #cardBody(): Promise<CardBody> {
    const { live, name, problem } = this;
    this.#stored = this.#history.read(localeOf(this.#options.services.env));
    if (!live) {
      const failure = { state: "failed", error: problem, fix: `See: ama module status ${name}` } as const;
      return plainCard(name, problem ? failure : { state: "loading" });
    }
    const offers = (tool: string): boolean => !live.denies(tool, this.#options.preset());
    const { host, manifest, locale, tools, file } = live;
    if (!host.card) {
      const facts = tools
        .filter((tool) => offers(tool.name))
        .map((tool) => ({ label: tool.name, value: tool.description }));
      return cardOf({ text: manifest.description, facts: facts.slice(0, 50) }, manifest, locale);
    }
    const content = await inTime("card()", () => host.card?.(), LOOKUP_TIMEOUT_MS).catch((error: unknown) => ({
      error: describeError(error, file),
    }));
    const body = cardOf(content, manifest, locale);
    return { ...body, buttons: body.buttons.filter(({ tool }) => offers(tool)) };
  }
}
