import { type FSWatcher, watch } from "node:fs";
import { isQuery } from "../../../agent/calls/card-press.ts";
import type { PluginApi, PluginSession } from "../../../agent/plugin.ts";
import type { WorkspaceServices } from "../../../agent/services.ts";
import { type Task, whoStopped } from "../../../agent/tasks.ts";
import type { NotificationLevel } from "../../../protocol/vocabulary.ts";
import { messageOf } from "../../../system/errors.ts";
import { restartReason } from "../authoring/restart.ts";
import type { ImportCode } from "../mount.ts";
import { modulesFolder, recordStamp } from "../record.ts";
import { describeClash, isReservedTool } from "../reserved-tools.ts";
import type { Sleepers } from "../sleepers.ts";
import { type Installed, ModuleStore } from "../store.ts";
import { ModuleAttachment } from "./attachment.ts";
import type { LiveBuild } from "./live-build.ts";
import { declarationIn } from "./module-tool.ts";
import { Slot } from "./slot.ts";

export interface RunningOptions {
  services: WorkspaceServices;
  dataDir: string;
  workspace: string;
  importCode: ImportCode;
}

/** The modules that are shown in a runtime's workspace. It follows the record, whichever process writes it. */
export class RunningModules {
  readonly store: ModuleStore;
  readonly #options: RunningOptions;
  readonly #sleepers: Sleepers;
  /** Those that are mounted although they could sleep. After a change to the record, all are. */
  #wanted: Set<string> | "all" = new Set();
  readonly #slots = new Map<string, Slot>();
  readonly #attachments = new Set<ModuleAttachment>();
  /** Retired ones too, until they have been disposed of. */
  readonly #builds = new Map<LiveBuild, Slot>();
  readonly #sleptAt: string;
  #stamp: string | undefined;
  #syncing: Promise<void> = Promise.resolve();
  #watcher: FSWatcher | undefined;
  #closed = false;

  /** `stamp` is that of the record from which the sleepers were recalled. */
  constructor(options: RunningOptions, sleepers: Sleepers, stamp: string) {
    this.#sleepers = sleepers;
    this.#sleptAt = stamp;
    this.#options = options;
    this.store = new ModuleStore(options.dataDir);
  }

  get anyShown(): boolean {
    return this.#slots.values().some(({ tried }) => tried);
  }

  slot(name: string): Slot | undefined {
    return this.#slots.get(name);
  }

  attach(api: PluginApi): void {
    const attachment = new ModuleAttachment(api);
    this.#attachments.add(attachment);
    api.onDetach(() => this.#attachments.delete(attachment));
    for (const slot of this.#slots.values()) attachment.update(slot);
    api.hook("ToolSettled", async ({ toolCallId, executed }) => {
      for (const [build, slot] of this.#builds)
        if (build.release(`${api.session.id} ${toolCallId}`) && executed && !isQuery(toolCallId))
          void slot.card.refresh();
    });
  }

  /** Brings the sessions up to date with the record, and mounts the sleepers that are named. */
  sync(wake: string[] | "all" = []): Promise<void> {
    this.#syncing = this.#syncing.then(async () => {
      const stamp = recordStamp(this.#options.dataDir);
      const wakesAny = wake === "all" ? this.#sleepers.any : wake.some((name) => this.#sleepers.has(name));
      if ((stamp === this.#stamp && !wakesAny) || this.#closed) return;
      const wanted = this.#wanted;
      this.#wanted =
        wake === "all" || wanted === "all" || stamp !== this.#sleptAt ? "all" : wanted.union(new Set(wake));
      this.#stamp = stamp;
      if (stamp) this.#watch();
      await this.#follow().catch((error: unknown) => this.#say("warn", `Modules cannot be read: ${messageOf(error)}`));
    });
    return this.#syncing;
  }

  async refreshCards(): Promise<void> {
    await Promise.all(this.#slots.values().map(({ card }) => card.refresh()));
  }

  async dispose(): Promise<void> {
    this.#closed = true;
    this.#watcher?.close();
    await this.#syncing;
    await Promise.all(this.#builds.keys().map((build) => build.dispose()));
  }

  get #root(): ModuleAttachment | undefined {
    return [...this.#attachments].findLast(({ session }) => !session.parent);
  }

  #watch(): void {
    try {
      const folder = modulesFolder(this.#options.dataDir);
      this.#watcher ??= watch(folder, { persistent: false }, () => void this.sync()).on("error", () =>
        this.#watcher?.close(),
      );
    } catch {
      // The record is also looked at before each turn.
    }
  }

  /** To the user. With `model`, also to a model that is already at work. */
  #say(level: NotificationLevel, message: string, model = false): void {
    for (const { session } of this.#attachments) {
      if (session.parent) continue;
      session.notify(level, message);
      if (model && session.messages.length) session.notice(message);
    }
  }

  #slotFor(name: string): Slot {
    const slot =
      this.#slots.get(name) ??
      new Slot(name, {
        ...this.#options,
        store: this.store,
        preset: () => this.#root?.session.preset ?? "default",
        warn: (message) => this.#root?.session.warnOnce(message),
        onTaskEnd: (task) => this.#tellOwnerOfStop(task),
      });
    this.#slots.set(name, slot);
    return slot;
  }

  #tellOwnerOfStop(task: Task): void {
    const { id, label, state, owner } = task.view;
    if (state !== "stopped" || !task.stoppedBy || task.stoppedBy === owner || task.awaited) return;
    const session: PluginSession | undefined = [...this.#attachments].find(
      (each) => each.session.id === owner,
    )?.session;
    session?.notice(
      `The long task ${id} (${label}) was stopped${whoStopped(task)}. Do not start it again unless asked.`,
    );
  }

  async #follow(): Promise<void> {
    const { modules, panels } = await this.store.read();
    const panel = panels[this.#options.workspace] ?? [];
    const shown = new Map(Object.entries(modules).filter(([name]) => panel.includes(name)));
    for (const name of this.#sleepers.names) if (!shown.has(name)) this.#sleepers.drop(name);
    for (const slot of this.#slots.values()) {
      if (shown.has(slot.name) || !slot.tried) continue;
      Object.assign(slot, { tried: undefined, problem: undefined });
      this.#swap(slot, undefined);
    }
    // They load side by side, and are taken in in the order of installation, which settles a clash.
    const wanted = this.#wanted;
    const awake = [...shown].filter(([name]) => wanted === "all" || wanted.has(name) || !this.#sleepers.has(name));
    const loading = awake.map(([name, entry]) => {
      const slot = this.#slotFor(name);
      const hasMoved = slot.tried && slot.place !== panel.indexOf(name);
      slot.place = panel.indexOf(name);
      if (hasMoved) slot.card.refreshRows();
      return { name, loaded: this.#load(slot, entry) };
    });
    for (const { name, loaded } of loading) {
      const takeIn = await loaded;
      this.#sleepers.drop(name);
      takeIn();
    }
    this.#rememberTools(shown);
  }

  #rememberTools(shown: Map<string, Installed>): void {
    const mounted = this.#slots
      .values()
      .flatMap(({ name, live, problem, reported }) =>
        live?.canSleep && !problem && !reported
          ? [[name, live.tools.map((tool) => declarationIn(live, tool))] as const]
          : [],
      );
    this.#sleepers.remember(
      [...shown].map(([name, entry]) => ({ ...entry, name })),
      new Map(mounted),
    );
  }

  async #load(slot: Slot, { build, failed }: Installed): Promise<() => void> {
    if (failed && failed.build !== slot.reported) this.#keepsOld(slot, failed.reason);
    slot.reported = failed?.build;
    if (slot.tried === build && !slot.clashes) return () => {};
    const earlier = slot.tried === build ? slot.problem : undefined;
    Object.assign(slot, { tried: build, problem: undefined, clashes: false });
    const fail = (problem: string): void => {
      slot.problem = problem;
      void slot.card.refresh();
      if (problem === earlier) return;
      if (slot.live) this.#keepsOld(slot, problem);
      else this.#say("warn", `The module ${slot.name} is disabled. ${problem}`, true);
    };
    try {
      const loaded = await slot.load(build);
      this.#builds.set(loaded, slot);
      return () => {
        const clash = this.#clashOf(slot, loaded);
        if (!clash) return this.#swap(slot, loaded);
        slot.clashes = true;
        loaded.retire(() => this.#builds.delete(loaded));
        fail(clash);
      };
    } catch (error) {
      return () => fail(messageOf(error));
    }
  }

  #keepsOld({ name }: Slot, reason: string): void {
    this.#say(
      "warn",
      `The new build of the module ${name} does not load, so the old one stays in use. ${reason}`,
      true,
    );
  }

  #clashOf(slot: Slot, { tools }: LiveBuild): string | undefined {
    const root = this.#root;
    const ownerOf = (tool: string): Slot | undefined =>
      this.#slots.values().find((each) => each !== slot && each.live?.tools.some(({ name }) => name === tool));
    const isTaken = (tool: string): boolean =>
      root ? root.session.tools.isTaken(tool) && root.ownerOf(tool) !== slot : isReservedTool(tool);
    const taken = tools.find(({ name }) => ownerOf(name) || isTaken(name));
    return taken && describeClash(taken.name, ownerOf(taken.name)?.name);
  }

  #swap(slot: Slot, build: LiveBuild | undefined): void {
    const old = slot.live;
    slot.live = build;
    for (const attachment of this.#attachments) attachment.update(slot);
    old?.retire(() => this.#builds.delete(old));
    void slot.card.refresh();
    if (!old || !build) return;
    const restart = restartReason(old.manifest, build.manifest);
    this.#say(
      restart ? "warn" : "info",
      `The module ${slot.name} runs its new build. ${restart ?? ""}`.trim(),
      Boolean(restart),
    );
  }
}
