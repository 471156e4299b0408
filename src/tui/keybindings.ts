import { readFileSync } from "node:fs";
import { isKeyId, normalizeKeyId, parseKey } from "./keys.ts";

const FORMAT_VERSION = 1;

/** Every action and its keys. The first key is the one that hints name. */
export const DEFAULT_KEYBINDINGS = Object.freeze({
  "editor.submit": ["enter"],
  "editor.newline": ["ctrl+j", "shift+enter", "ctrl+enter"],
  "editor.left": ["left", "ctrl+b"],
  "editor.right": ["right", "ctrl+f"],
  "editor.up": ["up", "ctrl+p"],
  "editor.down": ["down", "ctrl+n"],
  "editor.wordLeft": ["alt+b", "alt+left", "ctrl+left"],
  "editor.wordRight": ["alt+f", "alt+right", "ctrl+right"],
  "editor.lineStart": ["ctrl+a", "home"],
  "editor.lineEnd": ["ctrl+e", "end"],
  "editor.backspace": ["backspace", "ctrl+h", "shift+backspace"],
  "editor.delete": ["delete", "ctrl+d"],
  "editor.killWordLeft": ["alt+backspace", "ctrl+backspace"],
  "editor.killToSpace": ["ctrl+w"],
  "editor.killWordRight": ["alt+d", "ctrl+delete"],
  "editor.killToLineStart": ["ctrl+u"],
  "editor.killToLineEnd": ["ctrl+k"],
  "editor.yank": ["ctrl+y"],
  "editor.transpose": ["ctrl+t"],
  "editor.undo": ["ctrl+_", "ctrl+-", "ctrl+/", "ctrl+shift+-", "ctrl+shift+_"],
  "editor.redo": ["alt+_", "alt+/"],
  "editor.searchHistory": ["ctrl+r"],
  "editor.complete": ["tab"],
  "select.up": ["up", "ctrl+p"],
  "select.down": ["down", "ctrl+n"],
  "select.pageUp": ["pageup"],
  "select.pageDown": ["pagedown"],
  "select.confirm": ["enter"],
  "select.cancel": ["escape", "ctrl+c"],
  "app.interrupt": ["escape"],
  "app.background": ["ctrl+b"],
  "app.clear": ["ctrl+c"],
  "app.exit": ["ctrl+d"],
  "app.followUp": ["alt+enter", "ctrl+q"],
  "app.unqueue": ["alt+up"],
  "app.cycleMode": ["shift+tab"],
  "app.expand": ["ctrl+o"],
  "app.externalEditor": ["ctrl+g"],
  "app.pasteImage": ["ctrl+v", "alt+v"],
  "app.redraw": ["ctrl+l"],
  "app.suspend": ["ctrl+z"],
} satisfies Record<string, readonly string[]>);

export type ActionId = keyof typeof DEFAULT_KEYBINDINGS;
export type KeyOverrides = Partial<Record<ActionId, string | readonly string[]>>;

export const isActionId = (id: string): id is ActionId => Object.hasOwn(DEFAULT_KEYBINDINGS, id);

const ACTIONS = Object.keys(DEFAULT_KEYBINDINGS).filter(isActionId);
const isForLists = (action: string): boolean => action.startsWith("select.");

export class Keybindings {
  readonly #keys = new Map<ActionId, readonly string[]>(ACTIONS.map((id) => [id, DEFAULT_KEYBINDINGS[id]]));

  /** An override replaces its action's keys, and takes them from any action that would get them first. */
  constructor(overrides: KeyOverrides = {}) {
    for (const action of Object.keys(overrides).filter(isActionId)) {
      const keys = [overrides[action] ?? []].flat().map(normalizeKeyId);
      const taken = keys.filter((key) => !DEFAULT_KEYBINDINGS[action].includes(key));
      for (const [other, held] of this.#keys) {
        if (other in overrides || isForLists(other) !== isForLists(action)) continue;
        this.#keys.set(
          other,
          held.filter((key) => !taken.includes(key)),
        );
      }
      this.#keys.set(action, keys);
    }
  }

  keysFor(action: ActionId): readonly string[] {
    return this.#keys.get(action) ?? [];
  }

  matches(data: string, action: ActionId): boolean {
    return this.keysFor(action).includes(parseKey(data) ?? "");
  }

  /** Of the actions in a table, the entry for the first that `data` is bound to. */
  pick<T>(data: string, table: Partial<Record<ActionId, T>>): T | undefined {
    const key = parseKey(data) ?? "";
    const action = ACTIONS.find((id) => id in table && this.keysFor(id).includes(key));
    return action && table[action];
  }
}

export const defaultKeybindings = new Keybindings();

export interface ParsedKeybindings {
  overrides: KeyOverrides;
  /** What was left out, and why. */
  problems: string[];
}

/** Reads `{"action": "key" | ["key", …]}`, with comments and trailing commas. An empty list unbinds the action. */
export function parseKeybindings(source: string): ParsedKeybindings {
  const refused = (problem: string): ParsedKeybindings => ({ overrides: {}, problems: [problem] });
  let value: unknown;
  try {
    // In brackets, so that a file with nothing but comments reads as no value.
    [value = {}] = Bun.JSONC.parse(`[${source.replace(/^\ufeff/, "")}\n]`) as unknown[];
  } catch {
    return refused(source.includes("\0") ? "It is not UTF-8 text. Save it as UTF-8." : "It is not valid JSON.");
  }
  if (typeof value !== "object" || !value || Array.isArray(value)) return refused("It must hold a JSON object.");
  const { version = FORMAT_VERSION, $schema: _, ...entries } = value as Record<string, unknown>;
  if (Number(version) !== FORMAT_VERSION) return refused(`It has version ${version}, which needs a newer ama.`);
  const parsed: ParsedKeybindings = { overrides: {}, problems: [] };
  for (const [name, given] of Object.entries(entries)) {
    const wanted = name.trim().toLowerCase();
    const action = ACTIONS.find((id) => id.toLowerCase() === wanted);
    const keys: unknown[] = [given ?? []].flat();
    const bad = keys.find((key) => typeof key !== "string" || !isKeyId(key));
    if (!action) {
      const related = ACTIONS.filter((id) => id.split(".")[0] === wanted.split(".")[0]);
      parsed.problems.push(`There is no action "${name}". There are: ${(related[0] ? related : ACTIONS).join(", ")}.`);
    } else if (bad !== undefined) parsed.problems.push(`${name}: ${JSON.stringify(bad)} is not a key like "ctrl+o".`);
    else parsed.overrides[action] = keys.map((key) => normalizeKeyId(String(key)));
  }
  return parsed;
}

/** The defaults, under whatever of the file is usable. A missing file is no problem. */
export function loadKeybindingsFile(path: string): { keybindings: Keybindings; problems: string[] } {
  try {
    const { overrides, problems } = parseKeybindings(readFileSync(path, "utf8"));
    return { keybindings: new Keybindings(overrides), problems: problems.map((problem) => `${path}: ${problem}`) };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const missing = code === "ENOENT" || code === "ENOTDIR";
    return { keybindings: defaultKeybindings, problems: missing ? [] : [`${path}: ${message}`] };
  }
}
