import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { PluginApi } from "../../agent/plugin.ts";
import { errorResult, type ToolContext, type ToolDefinition } from "../../agent/tool.ts";
import type { Dispose } from "../../agent/tool-registry.ts";
import { writeFileSafely } from "../../system/files.ts";
import { workspaceKey } from "../../system/paths.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { modulesFolder, type ShownBuild } from "./record.ts";

export type DeclaredTool = Pick<ToolDefinition, "name" | "description" | "parameters" | "permission">;

interface Remembered {
  version: 1;
  /** What it holds for. With other builds, tools may clash that did not. */
  setting: string;
  tools: Record<string, DeclaredTool[]>;
}

export interface SleepersOptions {
  dataDir: string;
  workspace: string;
  locale: string;
  /** Resolves when the module has been mounted, or has failed to be. Gives the reason of a failure. */
  wake(name: string): Promise<string | undefined>;
}

/** The modules that are shown and not mounted. Sessions get the tools that they declared when they last were. */
export class Sleepers {
  readonly #options: SleepersOptions;
  readonly #file: string;
  readonly #asleep = new Map<string, DeclaredTool[]>();
  readonly #standIns = new Set<{ name: string; remove: Dispose }>();
  #stored: Remembered | undefined;

  constructor(options: SleepersOptions) {
    this.#options = options;
    this.#file = join(modulesFolder(options.dataDir), ".declared", `${workspaceKey(options.workspace)}.json`);
  }

  get any(): boolean {
    return this.#asleep.size > 0;
  }

  get names(): string[] {
    return [...this.#asleep.keys()];
  }

  has(name: string): boolean {
    return this.#asleep.has(name);
  }

  /** Lets those sleep that are known. A file that is missing or damaged costs only time. */
  recall(shown: ShownBuild[]): void {
    try {
      this.#stored = JSON.parse(readFileSync(this.#file, "utf8"));
      if (this.#stored?.version !== 1 || this.#stored.setting !== this.#settingOf(shown)) return;
      for (const [name, tools] of Object.entries(this.#stored.tools)) this.#asleep.set(name, [...tools]);
    } catch {
      this.#asleep.clear();
    }
  }

  /** `mounted` are the tools of those that could have slept. */
  remember(shown: ShownBuild[], mounted: Map<string, DeclaredTool[]>): void {
    const tools = Object.fromEntries([...this.#asleep, ...mounted]);
    const now: Remembered = { version: 1, setting: this.#settingOf(shown), tools };
    if (!shown.length || Bun.deepEquals(now, this.#stored)) return;
    this.#stored = now;
    try {
      writeFileSafely(this.#file, JSON.stringify(now));
    } catch {
      // The next start mounts them again.
    }
  }

  /** Takes a module's stand-ins out of every session. */
  drop(name: string): void {
    this.#asleep.delete(name);
    for (const each of this.#standIns) if (each.name === name && this.#standIns.delete(each)) each.remove();
  }

  /** Gives the modules that must be mounted after all, since the session has a tool of the same name. */
  attach(api: PluginApi): string[] {
    const clashing: string[] = [];
    for (const [name, tools] of this.#asleep) {
      if (tools.some((tool) => api.session.tools.isTaken(tool.name))) clashing.push(name);
      for (const tool of clashing.includes(name) ? [] : tools) {
        const standIn = { name, remove: api.addTool(this.#standIn(name, tool, api)) };
        this.#standIns.add(standIn);
        api.onDetach(() => this.#standIns.delete(standIn));
      }
    }
    return clashing;
  }

  #settingOf(shown: ShownBuild[]): string {
    const builds = shown.map(({ name, build, failed }) => `${name} ${build} ${failed?.build}`);
    return [AMA_VERSION, this.#options.locale, ...builds].join();
  }

  /** Its first call mounts the module, and is handed on to the real tool. */
  #standIn(module: string, declared: DeclaredTool, { session }: PluginApi): ToolDefinition {
    const real = new WeakMap<ToolContext, ToolDefinition>();
    return {
      ...declared,
      deferred: session.preset === "minimal",
      needs: async (input, ctx) => {
        const problem = await this.#options.wake(module);
        const found = session.tools.resolve(declared.name, true);
        // A built-in that had yielded its name is back when the module is gone, and the call was not meant for it.
        if ("refusal" in found || found.tool.yields) {
          const refusal = "refusal" in found ? found.refusal : `the module ${module} no longer has this tool.`;
          return { blocked: problem ? `the module ${module} is disabled. ${problem}` : refusal };
        }
        const { checkToolInput } = await import("../../agent/calls/tool-input.ts");
        const checked = await checkToolInput(found.tool, input);
        if (!checked.ok) return { blocked: `its arguments have changed. ${checked.problems.join(" ")}` };
        real.set(ctx, found.tool);
        return { permission: found.tool.permission, ...(await found.tool.needs?.(input, ctx)) };
      },
      preview: async (input, ctx) => (await real.get(ctx)?.preview?.(input, ctx)) ?? { facts: [] },
      execute: async (input, ctx) => real.get(ctx)?.execute(input, ctx) ?? errorResult("The call was not judged."),
    };
  }
}
