import { basename, join } from "node:path";
import { textOf } from "../../../protocol/content.ts";
import type { Site } from "../../../settings/other-agents/adopted.ts";
import { userFolder } from "../../../settings/other-agents/finding.ts";
import type { OtherAgent } from "../../../settings/setup.ts";
import { namesIn, statIfExists } from "../../../system/files.ts";
import { realPath } from "../../../system/paths.ts";
import { oneLine } from "../../../system/text.ts";
import { promptIn as claudePrompt } from "./claude-log.ts";
import { promptIn as codexPrompt } from "./codex-log.ts";
import { recordOf, recordsOf } from "./history.ts";

const LINES_FOR_A_TITLE = 200;
/** Claude Code cuts a longer folder's name, and adds a hash. */
const MAX_KEY_CHARS = 200;

export interface TheirLog {
  agent: OtherAgent;
  id: string;
  file: string;
  updatedAt: string;
  title: string;
}

const under = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

function candidates(agent: OtherAgent, site: Site): string[] {
  const own = userFolder(agent, site);
  if (!own) return [];
  const key = site.cwd.replace(/[^a-zA-Z0-9]/g, "-");
  const isHere = (folder: string): boolean =>
    key.length > MAX_KEY_CHARS
      ? basename(folder).startsWith(key.slice(0, MAX_KEY_CHARS))
      : basename(folder).replace(/[^a-zA-Z0-9]/g, "-") === key;
  const folders =
    agent === "claude"
      ? under(join(own, "projects")).filter(isHere)
      : under(join(own, "sessions")).flatMap(under).flatMap(under);
  return folders.flatMap(under).filter((file) => file.endsWith(".jsonl"));
}

/** Undefined for a log of another folder, and for one with no prompt. */
function titleOf(agent: OtherAgent, file: string, cwd: string): string | undefined {
  try {
    for (const line of recordsOf(file).take(LINES_FOR_A_TITLE)) {
      const { cwd: theirs } = line.type === "session_meta" ? recordOf(line.payload) : {};
      if (typeof theirs === "string" && realPath(theirs) !== cwd) return undefined;
      const text = textOf(agent === "claude" ? claudePrompt(line) : line.payload ? codexPrompt(line) : []);
      if (text) return oneLine(text, 80);
    }
  } catch {
    // One that cannot be read is not offered.
  }
  return undefined;
}

/** Those that were written in this folder, newest first. */
export function* theirLogs(site: Site): Generator<TheirLog> {
  const dated = (["claude", "codex"] as const)
    .flatMap((agent) =>
      candidates(agent, site).map((file) => ({ agent, file, mtimeMs: statIfExists(file)?.mtimeMs ?? 0 })),
    )
    .sort((a, b) => b.mtimeMs - a.mtimeMs);
  for (const { agent, file, mtimeMs } of dated) {
    const title = titleOf(agent, file, site.cwd);
    const id = basename(file, ".jsonl").replace(/^rollout-[\d-]+T\d\d-\d\d-\d\d-/, "");
    if (title) yield { agent, id, file, updatedAt: new Date(mtimeMs).toISOString(), title };
  }
}
