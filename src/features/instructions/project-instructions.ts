import { dirname } from "node:path";
import * as z from "zod/mini";
import type { Plugin } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import type { InstructionStyle } from "../../settings/other-agents/adopted.ts";
import { ancestors, isInside, realPath, repositoryRoot, resolvePath } from "../../system/paths.ts";
import { InstructionFiles } from "./instruction-files.ts";

/** Folders, and the files of rules for paths. */
const SHOWN_FOLDERS = stateSlot("ama.instruction-folders", () => z.array(z.string()));

/** The user's AGENTS.md alone. */
export const userInstructions = (configDir: string | undefined): Plugin => ({
  name: "user instructions",
  attach(api) {
    api.addInstructions({ section: "project", text: new InstructionFiles(api.session).ofUser(configDir).join("\n\n") });
  },
});

/** AGENTS.md: the user's, those from the repository's root down to the working directory, and a subfolder's on first touch. */
export function projectInstructions(configDir: string | undefined, styles: readonly InstructionStyle[] = []): Plugin {
  return {
    name: "project instructions",
    async attach(api) {
      const { session } = api;
      const claudes = styles.find(({ isClaudes }) => isClaudes);
      const readAsClaude =
        claudes && (await (await import("./adopted.ts")).claudeFileReader(session, claudes.importsFromOutside));
      const files = new InstructionFiles(session, styles, readAsClaude);
      const top = repositoryRoot(session.cwd) ?? session.cwd;
      const atStart = ancestors(session.cwd)
        .filter((folder) => isInside(top, folder))
        .reverse();
      const above = claudes ? ancestors(top).slice(1).reverse() : [];
      const load = (seen = new Set<string>()): string =>
        [
          ...files.ofUser(configDir, seen),
          ...above.flatMap((folder) => files.ofFolderAbove(folder, seen)),
          ...atStart.flatMap((folder) => files.ofFolder(folder, top, seen)),
        ].join("\n\n");
      let text = load();
      let firstRun = true;
      api.addInstructions({ section: "project", text: () => text });
      api.on("agent_start", () => {
        if (!firstRun) text = load();
        firstRun = false;
      });

      const shown = (): string[] => session.state.get(SHOWN_FOLDERS) ?? [];
      const rootOf = (path: string): string | undefined =>
        session.permissions.roots.find((root) => isInside(root, path));
      const checked = new Set(atStart);
      api.on("context_rewrite", () => {
        checked.clear();
        for (const folder of atStart) checked.add(folder);
      });
      const show = (place: string, found: string): void => {
        if (!found || shown().includes(place)) return;
        // A notice and not part of the result, which a script could swallow and pruning would drop.
        session.notice(found);
        session.state.set(SHOWN_FOLDERS, [...shown(), place]);
      };
      const showDownTo = (deepest: string): void => {
        const root = rootOf(deepest);
        if (!root || checked.has(deepest)) return;
        for (const folder of ancestors(deepest).reverse()) {
          if (!isInside(root, folder) || checked.has(folder)) continue;
          checked.add(folder);
          show(folder, files.ofFolder(folder, root).join("\n\n"));
        }
      };
      api.hook("ToolSettled", ({ effects: { reads = [], writes = [], searches = [] }, executed }) => {
        if (!executed) return;
        const real = (path: string): string => realPath(resolvePath(session.cwd, path, session.services.env));
        for (const path of [...reads, ...writes]) showDownTo(dirname(real(path)));
        for (const path of searches) showDownTo(real(path));
        for (const [file, { holdsFor, text }] of files.waiting)
          if ([...reads, ...writes].some((path) => holdsFor(real(path)))) show(file, text);
      });
      api.hook("SessionCompacting", (payload) => {
        const kept = shown().flatMap(
          (place) => files.waiting.get(place)?.text ?? files.ofFolder(place, rootOf(place) ?? place),
        );
        return { ...payload, context: [...payload.context, ...kept] };
      });
    },
  };
}
