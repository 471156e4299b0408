import { existsSync } from "node:fs";
import type { WorkspaceServices } from "../../../agent/services.ts";
import type {
  Locale,
  LongTaskDefinition,
  LongTaskRegistry,
  ModuleDeps,
  ModuleTool,
  MountedModule,
} from "../contract.ts";
import { createDeps } from "../deps.ts";
import { localeOf } from "../locale.ts";
import type { Manifest } from "../manifest.ts";
import { deniedBy, describeError, type ImportCode, inTime, mountModule } from "../mount.ts";
import type { ModuleStore } from "../store.ts";
import type { LongTasks } from "./long-tasks.ts";

export interface BuildOptions {
  name: string;
  build: string;
  store: ModuleStore;
  services: WorkspaceServices;
  workspace: string;
  importCode: ImportCode;
  longTasks: LongTasks;
  refresh(): void;
  warn(message: string): void;
}

/** One build of a module, mounted. Once retired, it is disposed of when its last call and long task have ended. */
export class LiveBuild {
  readonly file: string;
  readonly manifest: Manifest;
  readonly locale: Locale;
  /** Undefined for a build with no browser half. */
  readonly client: { build: string; styled: boolean } | undefined;
  host: MountedModule = { registerTools: () => [] };
  tools: ModuleTool[] = [];
  readonly #options: BuildOptions;
  readonly #holds = new Set<string>();
  readonly #cleanups: (() => unknown)[] = [];
  readonly #denied = new Map<string, Set<string>>();
  #worksUnasked = false;
  #onDisposed: (() => void) | undefined;
  #disposed: Promise<void> | undefined;

  private constructor(options: BuildOptions, manifest: Manifest) {
    this.#options = options;
    this.manifest = manifest;
    const { store, name, build } = options;
    const has = (part: "client" | "styles"): boolean => existsSync(store.codeFile(name, build, part));
    this.file = store.codeFile(name, build);
    this.client = has("client") ? { build, styled: has("styles") } : undefined;
    this.locale = localeOf(options.services.env);
  }

  static async load(options: BuildOptions): Promise<LiveBuild> {
    const build = new LiveBuild(options, await options.store.manifest(options.name, options.build));
    try {
      await build.#mount();
      return build;
    } catch (error) {
      await build.dispose();
      throw new Error(describeError(error, build.file));
    }
  }

  /** Whether it does nothing until a tool is called, and so need not be mounted before. */
  get canSleep(): boolean {
    return !this.host.gate && !this.host.dispose && !this.#worksUnasked;
  }

  hold(id: string): void {
    this.#holds.add(id);
  }

  release(id: string): boolean {
    const held = this.#holds.delete(id);
    if (held && this.#onDisposed) this.retire(this.#onDisposed);
    return held;
  }

  retire(onDisposed: () => void): void {
    this.#onDisposed = onDisposed;
    if (!this.#holds.size) void this.dispose().then(onDisposed);
  }

  /** The gate is asked again only when it says that its answer has changed. One that fails hides every tool. */
  denies(tool: string, preset: string): boolean {
    let denied = this.#denied.get(preset);
    if (!denied) {
      try {
        denied = new Set(deniedBy(this.host, { workspace: this.#options.workspace, preset }));
      } catch (error) {
        this.#options.warn(`its gate failed, so its tools are hidden: ${describeError(error, this.file)}`);
        denied = new Set(this.tools.map(({ name }) => name));
      }
      this.#denied.set(preset, denied);
    }
    return denied.has(tool);
  }

  dispose(): Promise<void> {
    this.#disposed ??= (async () => {
      for (const cleanup of [...this.#cleanups, () => this.host.dispose?.()]) {
        await inTime("dispose()", cleanup).catch((error: unknown) =>
          this.#options.warn(`it failed while closing: ${describeError(error, this.file)}`),
        );
      }
    })();
    return this.#disposed;
  }

  async #mount(): Promise<void> {
    const { name, store, services, workspace, importCode, longTasks, refresh } = this.#options;
    const create = (definition: LongTaskDefinition): LongTaskRegistry => {
      const registry = longTasks.create(definition, ({ id, done }) => {
        this.hold(id);
        void done.then(() => this.release(id));
      });
      this.#cleanups.push(registry.dispose);
      return registry;
    };
    const deps = createDeps({
      manifest: this.manifest,
      home: store.home(name),
      processes: services.processes,
      env: services.commandEnv,
      workspace,
      refresh,
      longTasks: { create } as ModuleDeps["longTasks"],
    });
    Object.assign(this, await mountModule(this.file, this.manifest, deps, importCode));
    this.#worksUnasked = this.#holds.size > 0;
    const unsubscribe = this.host.gate?.subscribe?.(() => {
      this.#denied.clear();
      refresh();
    });
    if (typeof unsubscribe === "function") this.#cleanups.push(unsubscribe);
  }
}
