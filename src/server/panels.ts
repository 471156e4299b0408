import { isAbsolute } from "node:path";
import { recordBrowserError } from "../features/modules/browser-error.ts";
import { modulesFeature } from "../features/modules/feature.ts";
import { ModuleStore } from "../features/modules/store.ts";
import type { Fields } from "../protocol/commands.ts";
import { CodedError } from "../protocol/errors.ts";
import type { Data } from "../protocol/responses.ts";
import type { Hold } from "../runtime/engine.ts";
import type { Workspace } from "../runtime/workspace.ts";
import type { Settings } from "../settings/settings.ts";
import { within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import { moduleFilesPath } from "./page/module-files.ts";
import type { Surroundings } from "./surroundings.ts";
import { tokenIn } from "./token.ts";

/** A client that watches asks again at once, and one that reloads soon after. */
const KEPT_UNUSED_MS = 10_000;
/** A client that has turned to something else must not keep the modules mounted. */
const LONGEST_WAIT_MS = 30_000;
const FIRST_DRAWING_MS = 1000;
const STOP_WAIT_MS = 3000;

interface OpenPanel {
  hold: Promise<Hold>;
  users: number;
  closing?: Timer;
}

/** The workspaces' cards, for clients that have no job open. A workspace's modules stay mounted while one is looking. */
export class Panels {
  readonly #around: Surroundings;
  readonly #store: ModuleStore;
  readonly #open = new Map<string, OpenPanel>();

  constructor(around: Surroundings) {
    this.#around = around;
    this.#store = new ModuleStore(around.places.dirs.data);
  }

  list({ changedFrom }: Fields<"get_panels">, gone: AbortSignal): Promise<Data<"get_panels">> {
    const { engine, panelChanges } = this.#around;
    const read = async () => {
      const [{ panels }, tasks] = [await this.#store.read(), engine.moduleTasks()];
      const folders = Object.keys(panels).filter((cwd) => statIfExists(cwd)?.isDirectory());
      const runningIn = (cwd: string) => tasks.filter(({ workspace }) => workspace === cwd);
      return { panels: folders.sort().map((cwd) => ({ cwd, modules: panels[cwd] ?? [], running: runningIn(cwd) })) };
    };
    return panelChanges.next(read, changedFrom, gone);
  }

  show({ cwd, changedFrom }: Fields<"get_panel">, gone: AbortSignal): Promise<Data<"get_panel">> {
    const { places, panelChanges } = this.#around;
    const files = moduleFilesPath(tokenIn(places.token));
    return this.#using(cwd, (workspace) => {
      const read = async () => {
        const { modules, panels } = await this.#store.read();
        const hidden = Object.keys(modules).filter((name) => !panels[workspace.cwd]?.includes(name));
        return { cards: workspace.services.cards.list(), hidden, files };
      };
      return panelChanges.next(read, changedFrom, gone, LONGEST_WAIT_MS);
    });
  }

  async arrange({ cwd, modules }: Fields<"set_panel">): Promise<Data<"set_panel">> {
    await this.#store.arrange(this.#folder(cwd), () => modules);
    await this.#using(cwd, (workspace) => within(FIRST_DRAWING_MS, workspace.services.cards.open()));
    this.#around.panelChanges.announce();
    return {};
  }

  /** Each call reads the rules and hooks afresh. It is carried out even if its client has gone. */
  call({ cwd, ...wanted }: Fields<"call_panel_tool">): Promise<Data<"call_panel_tool">> {
    return this.#using(cwd, async () => {
      const [{ withoutModel }, { callFromCard }, settings] = await Promise.all([
        import("../runtime/callers-conversation.ts"),
        import("../runtime/card-calls.ts"),
        this.#settingsFor(cwd),
      ]);
      return withoutModel(settings, this.#around.engine, (conversation) =>
        callFromCard(conversation, wanted, AbortSignal.any([])),
      );
    });
  }

  stop({ cwd, taskId }: Fields<"stop_panel_task">): Promise<Data<"stop_panel_task">> {
    return this.#using(cwd, async ({ services: { tasks } }) => {
      const task = tasks.get(taskId);
      if (task?.view.kind !== "module") throw new Error(`No module's task "${taskId}" is known in ${cwd}.`);
      task.stop("user");
      await within(STOP_WAIT_MS, task.done);
      return { task: { ...task.view } };
    });
  }

  async reportError({ cardId, build, message }: Fields<"report_card_error">): Promise<Data<"report_card_error">> {
    await recordBrowserError(this.#store, cardId, build, this.#around.engine.withoutSecrets(message));
    return {};
  }

  #folder(cwd: string): string {
    if (isAbsolute(cwd) && statIfExists(cwd)?.isDirectory()) return realPath(cwd);
    throw new CodedError("invalid", `${cwd} is not a folder.`);
  }

  #settingsFor(cwd: string): Promise<Settings> {
    return this.#around.loadSettings(this.#folder(cwd), this.#around.env, []);
  }

  async #using<T>(cwd: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const folder = this.#folder(cwd);
    const panel = this.#open.get(folder) ?? { hold: this.#hold(folder), users: 0 };
    this.#open.set(folder, panel);
    clearTimeout(panel.closing);
    panel.users++;
    const close = (): void => {
      if (this.#open.get(folder) === panel) this.#open.delete(folder);
      panel.hold.then(({ release }) => release()).catch(() => {});
    };
    try {
      const { workspace } = await panel.hold.catch((error: unknown) => {
        close();
        throw error;
      });
      return await work(workspace);
    } finally {
      if (!--panel.users) panel.closing = setTimeout(close, KEPT_UNUSED_MS).unref();
    }
  }

  async #hold(folder: string): Promise<Hold> {
    const { engine, panelChanges, report } = this.#around;
    const hold = engine.hold(await this.#settingsFor(folder), { hear: () => panelChanges.announce(), warn: report });
    const { workspace } = hold;
    await workspace.plugins.get(modulesFeature, () => modulesFeature.perWorkspace?.(workspace));
    // A card that is slow says that it is loading, and does not hold up the others.
    const drawing = workspace.services.cards.open().catch((error: unknown) => report(messageOf(error)));
    await within(FIRST_DRAWING_MS, drawing);
    return hold;
  }
}
