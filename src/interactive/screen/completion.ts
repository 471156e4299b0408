import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { resolvePath } from "../../system/paths.ts";
import type { CompletionItem, Completions } from "../../tui/components/editor.ts";
import { filterItems } from "../../tui/components/select-list.ts";
import type { Driver } from "../driver.ts";

const MAX_OFFERED = 50;
const LISTING_FRESH_MS = 5000;

/** A folder stays open, so that typing can go on inside it. */
function itemFor(path: string): CompletionItem {
  const quote = /\s/.test(path) ? '"' : "";
  return { value: `@${quote}${path}${path.endsWith("/") ? "" : `${quote} `}`, label: path };
}

/** Lower is better: the name without its extension, its start, a part of it, and then only the folders. */
function rankOfName(path: string, query: string): number {
  const name = basename(path).toLowerCase();
  if (name === query || name.startsWith(`${query}.`)) return 0;
  return name.startsWith(query) ? 1 : name.includes(query) ? 2 : 3;
}

/** Completes `/commands` and `@paths`. The workspace's files are listed in the background, when they are first wanted. */
export class Completer {
  readonly #driver: Driver;
  readonly #onListed: () => void;
  #files: CompletionItem[] = [];
  #listedAt = Number.NEGATIVE_INFINITY;

  constructor(driver: Driver, onListed: () => void) {
    this.#driver = driver;
    this.#onListed = onListed;
  }

  complete(before: string): Completions | undefined {
    if (/^\/[\w:-]*$/.test(before)) return { start: 0, items: this.#commands(before.slice(1)) };
    const match = /(?<!\S)@(?:"([^"\n]*)|([^\s"]*))$/.exec(before);
    if (!match) return undefined;
    const query = match[1] ?? match[2] ?? "";
    const items = /^(?:[/~]|\.\.?\/)/.test(query) ? this.#inFolder(query) : this.#inWorkspace(query);
    // A file that has been typed out in full needs no menu, which would take the Enter.
    const typedOut = !query.endsWith("/") && items[0]?.label === query;
    return typedOut ? undefined : { start: match.index, items: items.slice(0, MAX_OFFERED) };
  }

  #commands(query: string): CompletionItem[] {
    const { commands } = this.#driver;
    const ranked = filterItems(
      commands.map((command) => ({ value: command.name, command })),
      query,
    );
    return ranked.map(({ command: { name, argumentHint = "", description } }) => ({
      value: `/${name} `,
      label: `/${name} ${argumentHint}`.trim(),
      description,
      // Scattered letters are too weak a sign to run a command on.
      submits: name.startsWith(query.toLowerCase()) && !argumentHint.startsWith("<"),
    }));
  }

  #inFolder(query: string): CompletionItem[] {
    const { cwd, desk } = this.#driver;
    const folder = query.slice(0, query.lastIndexOf("/") + 1);
    try {
      const entries = readdirSync(resolvePath(cwd, folder, desk.env), { withFileTypes: true });
      const names = entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).sort();
      const matches = filterItems(
        names.map((value) => ({ value })),
        query.slice(folder.length),
      );
      return matches.map(({ value }) => itemFor(folder + value));
    } catch {
      return [];
    }
  }

  #inWorkspace(query: string): CompletionItem[] {
    if (performance.now() - this.#listedAt > LISTING_FRESH_MS) void this.#list();
    const matches = filterItems(this.#files, query).filter(({ label }) => label !== query || !query.endsWith("/"));
    if (!query || query.includes("/")) return matches;
    const byRank = Object.groupBy(matches, ({ label = "" }) => rankOfName(label, query.toLowerCase()));
    return Object.values(byRank).flatMap((items) => items ?? []);
  }

  async #list(): Promise<void> {
    this.#listedAt = Number.POSITIVE_INFINITY;
    const listed = await this.#driver.client.request("get_files").catch(() => ({ paths: [] }));
    const paths = new Set<string>();
    for (const path of listed.paths) {
      for (const slash of path.matchAll(/\//g)) paths.add(path.slice(0, slash.index + 1));
      paths.add(path);
    }
    const keyed = [...paths].map((path) => ({
      path,
      depth: path.slice(0, -1).split("/").length + (/(?:^|\/)\./.test(path) ? 2 : 0),
    }));
    this.#files = keyed
      .sort((a, b) => a.depth - b.depth || (a.path < b.path ? -1 : 1))
      .map(({ path }) => itemFor(path));
    this.#listedAt = performance.now();
    this.#onListed();
  }
}
