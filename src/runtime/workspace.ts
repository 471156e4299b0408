import { Cards } from "../agent/cards.ts";
import type { WorkspaceServices } from "../agent/services.ts";
import { TaskRegistry } from "../agent/tasks.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import type { WorkspaceContext } from "../features/feature.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { TaskView } from "../protocol/shapes.ts";
import { userDirs } from "../settings/dirs.ts";
import type { Settings } from "../settings/settings.ts";
import type { Env } from "../system/paths.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import { OwnedPlugins } from "./owned-plugins.ts";

/** A conversation, as its workspace and its engine know it. */
export interface Member {
  readonly secrets: ReadonlySet<string>;
  /** Is told of the workspace's tasks and cards. */
  hear(event: AgentEvent<"task_update" | "card_update">): void;
  warn(message: string): void;
  dispose(): Promise<void>;
}

/** What the conversations in one folder share: modules and their cards, tasks, and trust that has been withdrawn. */
export class Workspace implements WorkspaceContext {
  readonly cwd: string;
  readonly modulesDataDir: string | undefined;
  readonly services: WorkspaceServices;
  readonly importUserCode: WorkspaceContext["importUserCode"];
  readonly members = new Set<Member>();
  readonly plugins = new OwnedPlugins();
  readonly #shared = new Map<string, unknown>();
  readonly #withdrawals = new Set<object>();

  /** `env` is the engine's, so that no module is handed the environment of whichever conversation came first. */
  constructor(settings: Settings, env: Env, importUserCode: WorkspaceContext["importUserCode"]) {
    const { cwd, dirs, credentials, overrides } = settings;
    const modules = overrides.profile?.modules;
    const { members } = this;
    const tell = (event: Parameters<Member["hear"]>[0]): void => {
      for (const member of members) member.hear(event);
    };
    this.cwd = cwd;
    this.modulesDataDir = modules === false ? undefined : modules ? userDirs(settings.env).data : dirs.data;
    this.importUserCode = importUserCode;
    this.services = {
      env,
      commandEnv: credentials.commandEnv(env),
      get secrets() {
        return new Set([...credentials.secrets, ...[...members].flatMap(({ secrets }) => [...secrets])]);
      },
      processes: new ProcessRunner(),
      tasks: new TaskRegistry(),
      cards: new Cards(tell),
    };
    this.services.tasks.subscribe((task) => tell({ type: "task_update", task }));
  }

  shared<T>(key: string, make: () => T): T {
    if (!this.#shared.has(key)) this.#shared.set(key, make());
    return this.#shared.get(key) as T;
  }

  get trustIsWithdrawn(): boolean {
    return this.#withdrawals.size > 0;
  }

  moduleTasks(): TaskView[] {
    return this.services.tasks.live().flatMap(({ view }) => (view.kind === "module" ? view : []));
  }

  withdrawTrust(): Dispose {
    const withdrawal = {};
    this.#withdrawals.add(withdrawal);
    return () => this.#withdrawals.delete(withdrawal);
  }

  async dispose(warn: (message: string) => void): Promise<void> {
    await this.services.tasks.stopAll();
    await this.plugins.tell("dispose", warn);
    await this.services.processes.dispose();
  }
}
