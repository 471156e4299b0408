import type { Plugin } from "../agent/plugin.ts";
import type { Feature, Loaded } from "../features/feature.ts";
import { messageOf } from "../system/errors.ts";

/** The plugins that one owner has made, each once, and has to end. */
export class OwnedPlugins {
  readonly #made = new Map<Feature, Promise<Loaded>>();

  get(feature: Feature, make: () => Loaded | Promise<Loaded>): Promise<Loaded> {
    const plugin = this.#made.get(feature) ?? Promise.try(make);
    this.#made.set(feature, plugin);
    return plugin;
  }

  /** The last made first. One that fails stops no other. */
  async tell(step: keyof Pick<Plugin, "shutdown" | "dispose">, warn: (message: string) => void): Promise<void> {
    for (const making of [...this.#made.values()].reverse()) {
      const plugin = await making.catch(() => undefined);
      if (plugin)
        await Promise.try(() => plugin[step]?.()).catch((error: unknown) =>
          warn(`${plugin.name} failed while closing: ${messageOf(error)}`),
        );
    }
  }
}
