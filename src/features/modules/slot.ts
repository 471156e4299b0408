import type { Task } from "../../agent/tasks.ts";
import type { ToolResult } from "../../agent/tool.ts";
import { messageOf } from "../../system/errors.ts";
import { type CardBody, cardOf, plainCard } from "./card.ts";
import { type BuildOptions, LiveBuild } from "./live-build.ts";
import { LiveCard } from "./live-card.ts";
import { localeOf } from "./locale.ts";
import { LongTasks } from "./long-tasks.ts";
import { describeError, inTime, LOOKUP_TIMEOUT_MS } from "./mount.ts";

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
  readonly #options: SlotOptions;
  readonly #longTasks: LongTasks;

  constructor(name: string, options: SlotOptions) {
    const { services, workspace } = options;
    this.name = name;
    this.#options = options;
    this.#longTasks = new LongTasks({
      tasks: services.tasks,
      workspace,
      locale: localeOf(services.env),
      onError: (error) => this.#warn(`a long task's callback failed: ${messageOf(error)}`),
      onChange: (task) => {
        if (task.view.state === "running") return this.card.refreshRows();
        options.onTaskEnd(task);
        void this.card.refresh();
      },
    });
    this.card = new LiveCard(name, services, {
      body: () => (this.tried ? this.#cardBody() : undefined),
      rows: () => this.#longTasks.rows(),
    });
  }

  load(build: string): Promise<LiveBuild> {
    return LiveBuild.load({
      ...this.#options,
      name: this.name,
      build,
      longTasks: this.#longTasks,
      refresh: () => void this.card.refresh(),
      warn: (message) => this.#warn(message),
    });
  }

  #warn(message: string): void {
    this.#options.warn(`The module ${this.name}: ${message}`);
  }

  async #cardBody(): Promise<CardBody> {
    const { live, name, problem } = this;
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
