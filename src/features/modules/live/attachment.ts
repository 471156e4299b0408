import type { PluginApi, PluginSession } from "../../../agent/plugin.ts";
import { type Dispose, declarationOf } from "../../../agent/tool-registry.ts";
import type { ToolDeclaration } from "../../../model/types.ts";
import { textOf } from "../../../protocol/content.ts";
import type { LiveBuild } from "./live-build.ts";
import { sessionTool } from "./module-tool.ts";
import type { Slot } from "./slot.ts";

/** The modules' tools in one session. */
export class ModuleAttachment {
  readonly session: PluginSession;
  readonly #api: PluginApi;
  readonly #added = new Map<string, { slot: Slot; build: LiveBuild; remove: Dispose }>();
  /** Each tool as the model may last have seen it. */
  readonly #known = new Map<string, string>();

  constructor(api: PluginApi) {
    const { session } = api;
    this.session = session;
    this.#api = api;
    api.addGate(({ name }) =>
      this.#added.get(name)?.build.denies(name, session.preset)
        ? { reason: `Tool ${name} is turned off here by its module.` }
        : undefined,
    );
    api.hook("PermissionAsk", ({ toolName }) =>
      session.background && this.#added.has(toolName)
        ? { decision: "deny", reason: "it needs approval, which a background agent may not ask for. Report it instead" }
        : undefined,
    );
  }

  ownerOf(tool: string): Slot | undefined {
    return this.#added.get(tool)?.slot;
  }

  /** Gives the session the tools of the slot's live build, in place of those that it had. */
  update(slot: Slot): void {
    for (const [name, added] of this.#added) {
      if (added.slot !== slot) continue;
      added.remove();
      this.#added.delete(name);
    }
    const build = slot.live;
    if (!build) return;
    for (const tool of build.tools) {
      if (this.session.tools.isTaken(tool.name)) continue;
      const definition = sessionTool(tool, build, this.session, slot.inProgress);
      this.#added.set(tool.name, { slot, build, remove: this.#api.addTool(definition) });
      this.#tellOfChange(definition);
    }
  }

  /** The tool table is frozen, so the model learns of a new schema from a notice. */
  #tellOfChange(tool: ToolDeclaration): void {
    const { messages, log } = this.session;
    const lead = `The tool ${tool.name} has changed. It is now: `;
    const describe = (each: ToolDeclaration): string => lead + JSON.stringify(declarationOf(each));
    const declared = log.state.prefix?.tools.find(({ name }) => name === tool.name);
    // A resumed conversation may hold such a notice already.
    const told = (): string | undefined =>
      messages
        .flatMap((each) => (each.role === "user" ? textOf(each.content) : []))
        .findLast((text) => text.includes(lead));
    const now = describe(tool);
    const before = this.#known.get(tool.name) ?? told() ?? (declared && describe(declared));
    this.#known.set(tool.name, now);
    if (before && log.state.prefix && !before.includes(now)) this.session.notice(now);
  }
}
