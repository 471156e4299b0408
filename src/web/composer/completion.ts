import type { CommandInfo } from "../../protocol/shapes.ts";
import { baseName, type Suggestion, useLoad } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { commandsWith } from "./submit.ts";

const SHOWN = 8;

/** Those that start with it come first, then those that have it in their last part, then the shortest. */
function best(names: string[], typed: string): string[] {
  const wanted = typed.toLowerCase();
  const rank = (name: string): number => (name.startsWith(wanted) ? 0 : baseName(name).includes(wanted) ? 1 : 2);
  return names
    .flatMap((name) => (name.toLowerCase().includes(wanted) ? { name, rank: rank(name.toLowerCase()) } : []))
    .sort((a, b) => a.rank - b.rank || (wanted ? a.name.length - b.name.length : 0))
    .slice(0, SHOWN)
    .map(({ name }) => name);
}

/** What the `/command` or `@file` before the caret may be. `replace` is given the text up to the caret, completed. */
export function useCompletions(
  live: LiveJob,
  commands: CommandInfo[],
  before: string,
  replace: (before: string) => void,
): Suggestion[] {
  const [, name] = /^\/(\S*)$/.exec(before) ?? [];
  const [, path] = /(?<!\S)@(\S*)$/.exec(before.slice(-1024)) ?? [];
  const wantsFiles = path !== undefined;
  const files = useLoad(String(wantsFiles), async () =>
    wantsFiles ? (await live.request("get_files")).paths.sort() : [],
  );
  if (wantsFiles)
    return best(files.data ?? [], path).map((file) => ({
      label: file,
      isTyped: file === path,
      pick: () => replace(`${before.slice(0, before.length - path.length)}${/\s/.test(file) ? `"${file}"` : file} `),
    }));
  if (name === undefined) return [];
  const all = new Map(commandsWith(commands).map((each) => [each.name, each]));
  return best([...all.keys()], name).map((each) => ({
    label: `/${each} ${all.get(each)?.argumentHint ?? ""}`.trim(),
    detail: all.get(each)?.description,
    isTyped: each === name,
    pick: () => replace(`/${each} `),
  }));
}
