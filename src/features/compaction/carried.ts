import { unwrapped } from "../../agent/calls/near-miss.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { toolCallsOf } from "../../model/messages.ts";
import type { Message } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { oneLine } from "../../system/text.ts";
import { boundedPrompts, type KeptPrompts, promptsSection } from "./prompts.ts";
import type { Room } from "./room.ts";
import { CARRIED } from "./state.ts";

const MAX_PROMPT_TOKENS = 20_000;
const MAX_CHANGED_FILES = 100;
const MAX_READ_FILES = 20;
const MAX_TASKS = 50;
/** Messages of these origins are ama's own. Any other origin, such as a host's, speaks for the user. */
const NOT_THE_USER = ["notice", "hook", "compaction"];

/** What outlives every summary, word for word. */
export interface Carried extends KeptPrompts {
  changed: string[];
  read: string[];
}

const latest = (paths: string[], amount: number): string[] =>
  [...new Set(paths.toReversed())].slice(0, amount).reverse();

function isFromUser(message: Message): boolean {
  if (message.role !== "user" || !message.origin) return message.role === "user";
  return !NOT_THE_USER.includes(message.origin) && !textOf(message.content).startsWith("<notice>");
}

/** What was carried so far, with what is in the messages that are about to go. */
export function carry(session: PluginSession, dropped: readonly Message[], room: Room): Carried {
  const before = {
    prompts: [],
    omitted: 0,
    changed: [],
    read: [],
    ...session.state.get(CARRIED),
  };
  const failed = new Set(
    dropped.flatMap((message) => (message.role === "tool" && message.isError ? [message.toolCallId] : [])),
  );
  const effects = dropped
    .flatMap(toolCallsOf)
    .filter(({ id }) => !failed.has(id))
    .map((call) => unwrapped(session, call))
    .map(({ name, input }) => session.tools.effectsOf(name, input));
  const pathsOf = (kind: "reads" | "writes"): string[] =>
    effects.flatMap((each) => each[kind] ?? []).map((path) => oneLine(path, 300));
  const texts = dropped.filter(isFromUser).map(({ content }) => textOf(content));
  const maxBytes = Math.min(MAX_PROMPT_TOKENS, room.threshold / 5) * 4;
  const { prompts, omitted } = boundedPrompts([...before.prompts, ...texts], maxBytes);
  const changed = latest([...before.changed, ...pathsOf("writes")], MAX_CHANGED_FILES);
  const read = latest(
    [...before.read, ...pathsOf("reads")].filter((path) => !changed.includes(path)),
    MAX_READ_FILES,
  );
  return { prompts, omitted: before.omitted + omitted, changed, read };
}

function tasksOf({ id, services }: PluginSession): string[] {
  const own = services.tasks
    .list()
    .map(({ view }) => view)
    .filter(({ owner }) => owner === id || owner === undefined);
  const runningLast = own.toSorted((a, b) => Number(a.state === "running") - Number(b.state === "running"));
  const running = own.filter(({ state }) => state === "running").length;
  return runningLast
    .slice(-Math.max(MAX_TASKS, running))
    .map((task) => `${task.id} (${task.state}): ${oneLine(task.label, 100)}`);
}

/** The text that stands for all that was dropped. `context` is what other features want kept. */
export function compactedText(session: PluginSession, carried: Carried, context: string[], summary: string): string {
  const canSearch = "tool" in session.tools.resolve("history_search", true);
  const list = (heading: string, items: string[]): string =>
    items.length ? `${heading}\n- ${items.join("\n- ")}` : "";
  return [
    `The conversation was compacted to save room.${canSearch ? " history_search finds anything that was dropped." : ""}`,
    promptsSection(carried),
    `Your summary of it:\n<summary>\n${summary}\n</summary>`,
    list("Files that you have written or edited:", carried.changed),
    list("Files that you read last:", carried.read),
    list("Background tasks:", tasksOf(session)),
    ...context,
  ]
    .filter(Boolean)
    .join("\n\n");
}
