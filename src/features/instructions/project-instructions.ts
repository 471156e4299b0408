import { dirname, join } from "node:path";
import * as z from "zod/mini";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import { messageOf } from "../../system/errors.ts";
import { namesIn, readTextFile } from "../../system/files.ts";
import { ancestors, displayPath, isInside, realPath, repositoryRoot, resolvePath } from "../../system/paths.ts";
import { head } from "../../system/text.ts";

const FILE_NAMES = ["AGENTS.md", "CLAUDE.md"];
const MAX_FILE_CHARS = 40_000;
const SHOWN_FOLDERS = stateSlot("ama.instruction-folders", () => z.array(z.string()));

function instructionFile(folder: string): string | undefined {
  const names = namesIn(folder);
  for (const wanted of FILE_NAMES) {
    const name = names.includes(wanted) ? wanted : names.find((each) => each.toLowerCase() === wanted.toLowerCase());
    if (name) return join(folder, name);
  }
  return undefined;
}

/** A folder's instructions, labelled with their file. With `within`, a link that leads out of it is not followed. */
function instructionsIn(session: PluginSession, folder: string, within?: string): string | undefined {
  const file = instructionFile(folder);
  if (!file) return undefined;
  try {
    // A repository could otherwise have any file of the user's sent to the model.
    if (within && !isInside(realPath(within), realPath(file)))
      throw new Error("it is a link to a file outside the project");
    const text = readTextFile(file)?.trim();
    if (!text) return undefined;
    const cut = text.length > MAX_FILE_CHARS;
    if (cut) session.warnOnce(`${file} is longer than ${MAX_FILE_CHARS} characters. The model is given its start.`);
    return `Instructions from ${displayPath(session.cwd, file)}:\n${head(text, MAX_FILE_CHARS)}${cut ? "\n[Cut. Read the file for the rest.]" : ""}`;
  } catch (error) {
    session.warnOnce(`${file} is skipped: ${messageOf(error)}`);
    return undefined;
  }
}

/** The user's AGENTS.md alone. */
export const userInstructions = (configDir: string | undefined): Plugin => ({
  name: "user instructions",
  attach(api) {
    api.addInstructions({ section: "project", text: (configDir && instructionsIn(api.session, configDir)) ?? "" });
  },
});

/** AGENTS.md: the user's, those from the repository's root down to the working directory, and a subfolder's on first touch. */
export function projectInstructions(configDir: string | undefined): Plugin {
  return {
    name: "project instructions",
    attach(api) {
      const { session } = api;
      const top = repositoryRoot(session.cwd) ?? session.cwd;
      const atStart = ancestors(session.cwd)
        .filter((folder) => isInside(top, folder))
        .reverse();
      const load = (): string =>
        [
          configDir && instructionsIn(session, configDir),
          ...atStart.map((folder) => instructionsIn(session, folder, top)),
        ]
          .filter(Boolean)
          .join("\n\n");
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
      const showDownTo = (deepest: string): void => {
        const root = rootOf(deepest);
        if (!root || checked.has(deepest)) return;
        for (const folder of ancestors(deepest).reverse()) {
          if (!isInside(root, folder) || checked.has(folder)) continue;
          checked.add(folder);
          const found = shown().includes(folder) ? undefined : instructionsIn(session, folder, root);
          if (!found) continue;
          // A notice and not part of the result, which a script could swallow and pruning would drop.
          session.notice(found);
          session.state.set(SHOWN_FOLDERS, [...shown(), folder]);
        }
      };
      api.hook("ToolSettled", ({ effects: { reads = [], writes = [], searches = [] }, executed }) => {
        if (!executed) return;
        const real = (path: string): string => realPath(resolvePath(session.cwd, path, session.services.env));
        for (const path of [...reads, ...writes]) showDownTo(dirname(real(path)));
        for (const path of searches) showDownTo(real(path));
      });
      api.hook("SessionCompacting", (payload) => {
        const kept = shown().flatMap((folder) => instructionsIn(session, folder, rootOf(folder) ?? folder) ?? []);
        return { ...payload, context: [...payload.context, ...kept] };
      });
    },
  };
}
