import { RateLimiter } from "../model/rate-limiter.ts";
import { httpTransport } from "../model/transport.ts";
import type { Transport } from "../model/types.ts";
import type { TaskView } from "../protocol/shapes.ts";
import type { Overrides, Settings } from "../settings/settings.ts";
import type { Env } from "../system/paths.ts";
import { redact } from "../system/text.ts";
import { type Member, Workspace } from "./workspace.ts";

export interface EngineOptions {
  /** The process's own environment, which modules get. */
  env: Env;
  /** Called before any of the user's code is loaded. */
  onUserCode?(): void;
  /** In place of the network. */
  transport?: Transport;
  /** For a process that goes on: a workspace stays open while a module's task runs in it, and this is told what goes wrong. */
  keeper?: { warn(message: string): void; onTask(): void };
}

/** One conversation's place in a workspace. */
export interface Membership {
  readonly workspace: Workspace;
  /** Says that it is about to end. True for the last one, with which the workspace ends. */
  announceLeaving(): boolean;
  leave(): Promise<void>;
}

export interface Hold {
  readonly workspace: Workspace;
  release(): Promise<void>;
}

const KEPT_AFTER_TASKS_MS = 5000;

const keyOf = ({ cwd, dirs }: Settings): string => JSON.stringify([cwd, dirs.config, dirs.data]);

/** What one process has once: the way to the providers, their rate limits, and the workspaces that are open. */
export class Engine {
  readonly transport: Transport;
  readonly limiter = new RateLimiter();
  readonly #options: EngineOptions;
  /** Each with the members that are not about to end. */
  readonly #workspaces = new Map<string, { workspace: Workspace; staying: Set<Member> }>();
  readonly #members = new Set<Member>();

  constructor(options: EngineOptions) {
    this.#options = options;
    this.transport = options.transport ?? httpTransport();
  }

  /** What loads host adapters and modules under these settings, where that can be done. */
  importerFor({ overrides: { importUserCode } }: Settings): Overrides["importUserCode"] {
    if (!importUserCode) return undefined;
    return (path) => {
      this.#options.onUserCode?.();
      return importUserCode(path);
    };
  }

  join(settings: Settings, member: Member): Membership {
    const key = keyOf(settings);
    const known = this.#workspaces.get(key);
    const open = known ?? {
      workspace: new Workspace(settings, this.#options.env, this.importerFor(settings)),
      staying: new Set<Member>(),
    };
    const { workspace, staying } = open;
    this.#workspaces.set(key, open);
    if (!known) this.#keepForTasks(workspace, settings);
    for (const set of [staying, workspace.members, this.#members]) set.add(member);
    return {
      workspace,
      announceLeaving: () => {
        if (staying.delete(member) && !staying.size) this.#workspaces.delete(key);
        return !staying.size;
      },
      leave: async () => {
        workspace.members.delete(member);
        if (!workspace.members.size) await workspace.dispose(member.warn);
        this.#members.delete(member);
      },
    };
  }

  /** The modules' tasks that are running, in every workspace. */
  moduleTasks(): TaskView[] {
    return [...this.#workspaces.values()].flatMap(({ workspace }) => workspace.moduleTasks());
  }

  /** A place in a workspace for what is no conversation. It keeps the workspace open until it is released. */
  hold(settings: Settings, { hear, warn }: Pick<Member, "hear" | "warn">): Hold {
    const release = (): Promise<void> => {
      membership.announceLeaving();
      return membership.leave();
    };
    const membership = this.join(settings, { secrets: settings.credentials.secrets, hear, warn, dispose: release });
    return { workspace: membership.workspace, release };
  }

  #keepForTasks(workspace: Workspace, settings: Settings): void {
    const { keeper } = this.#options;
    if (!keeper) return;
    let hold: Hold | undefined;
    workspace.services.tasks.subscribe(({ kind }) => {
      if (kind !== "module") return;
      const isOpen = this.#workspaces.get(keyOf(settings))?.workspace === workspace;
      if (workspace.moduleTasks().length && isOpen) hold ??= this.hold(settings, { hear() {}, warn: keeper.warn });
      // The module may still have its outcome to take in.
      else if (hold) setTimeout(hold.release, KEPT_AFTER_TASKS_MS).unref();
      if (!workspace.moduleTasks().length) hold = undefined;
      keeper.onTask();
    });
  }

  withoutSecrets(text: string): string {
    return redact(
      text,
      [...this.#members].flatMap(({ secrets }) => [...secrets]),
    );
  }

  /** For what is nobody's, such as a stray error. It holds no conversation's keys. False when nobody is there to hear it. */
  warn(message: string): boolean {
    const hidden = this.withoutSecrets(message);
    for (const member of this.#members) member.warn(hidden);
    return this.#members.size > 0;
  }

  /** Ends every conversation, and with them every workspace. */
  async dispose(): Promise<void> {
    await Promise.all([...this.#members].map((member) => member.dispose()));
  }
}
