import { statSync } from "node:fs";
import type { PluginSession } from "../../agent/plugin.ts";
import type { InstructionStyle } from "../../settings/other-agents/adopted.ts";
import { firstOf } from "../../settings/other-agents/file-names.ts";
import { messageOf } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { displayPath, isInside, realPath } from "../../system/paths.ts";
import { head } from "../../system/text.ts";
import type { ClaudeFile } from "./adopted.ts";

const MAX_FILE_CHARS = 40_000;
const MAX_IMPORT_DEPTH = 4;
const MAX_FILES_WITH_IMPORTS = 100;

export const ownFileIn = (folder: string): string[] => firstOf(folder, "AGENTS.md", "CLAUDE.md");

type ReadAsClaude = (file: string, source: string, within: string | undefined) => ClaudeFile;

/** Reads instruction files for one session, in ama's way or in those of the setups that are in use. */
export class InstructionFiles {
  /** By file, the rules that wait for a path of theirs to be touched. */
  readonly waiting = new Map<string, { holdsFor(path: string): boolean; text: string }>();
  readonly #session: PluginSession;
  readonly #styles: readonly InstructionStyle[];
  readonly #readAsClaude: ReadAsClaude | undefined;

  constructor(session: PluginSession, styles: readonly InstructionStyle[] = [], readAsClaude?: ReadAsClaude) {
    this.#session = session;
    this.#styles = styles;
    this.#readAsClaude = readAsClaude;
  }

  ofUser(configDir: string | undefined, seen = new Set<string>()): string[] {
    const files = [...(configDir ? ownFileIn(configDir) : []), ...this.#styles.flatMap(({ userFiles }) => userFiles)];
    return [
      ...files.flatMap((file) => this.#read(file, undefined, seen)),
      ...this.#styles.flatMap(({ text }) => text ?? []),
    ];
  }

  /** A folder's instructions, each labelled with its file. A link that leads out of `within` is not followed. */
  ofFolder(folder: string, within: string, seen = new Set<string>()): string[] {
    const files = this.#styles.length ? this.#styles.flatMap(({ filesIn }) => filesIn(folder)) : ownFileIn(folder);
    return files.flatMap((file) => this.#read(file, within, seen));
  }

  /** Claude Code also reads the folders above a repository. Anyone can put a file in /tmp, so only the user's own count. */
  ofFolderAbove(folder: string, seen: Set<string>): string[] {
    const isOwn = (file: string): boolean =>
      [0, process.getuid?.() ?? 0].includes(statSync(file, { throwIfNoEntry: false })?.uid ?? -1);
    const files = this.#styles.flatMap(({ isClaudes, filesIn }) => (isClaudes ? filesIn(folder) : []));
    return files
      .filter((file) => !/agents\.md$/i.test(file) && isOwn(file))
      .flatMap((file) => this.#read(file, folder, seen));
  }

  #read(file: string, within: string | undefined, seen: Set<string>, depth = 0): string[] {
    const session = this.#session;
    const real = realPath(file);
    if (seen.has(real) || (depth && seen.size > MAX_FILES_WITH_IMPORTS)) return [];
    seen.add(real);
    try {
      // A repository could otherwise have any file of the user's sent to the model.
      if (within && !depth && !isInside(realPath(within), real))
        throw new Error("it is a link to a file outside the project");
      const source = readTextFile(file)?.trim() ?? "";
      const { text, imports, holdsFor }: ClaudeFile = this.#readAsClaude?.(file, source, within) ?? {
        text: source,
        imports: [],
      };
      if (!text) return [];
      const cut = text.length > MAX_FILE_CHARS;
      if (cut) session.warnOnce(`${file} is longer than ${MAX_FILE_CHARS} characters. The model is given its start.`);
      const texts = [
        `Instructions from ${displayPath(session.cwd, file)}:\n${head(text, MAX_FILE_CHARS)}${cut ? "\n[Cut. Read the file for the rest.]" : ""}`,
        ...(depth < MAX_IMPORT_DEPTH ? imports.flatMap((each) => this.#read(each, within, seen, depth + 1)) : []),
      ];
      if (!holdsFor || depth) return texts;
      this.waiting.set(file, { holdsFor, text: texts.join("\n\n") });
    } catch (error) {
      session.warnOnce(`${file} is skipped: ${messageOf(error)}`);
    }
    return [];
  }
}
