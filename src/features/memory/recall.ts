import type { PluginSession } from "../../agent/plugin.ts";
import { textOf } from "../../protocol/content.ts";
import type { MemoryRecord } from "../../protocol/program/memory.ts";
import { shortHash } from "../../system/hash.ts";
import { head, redact } from "../../system/text.ts";
import { type MemoryOptions, RECALLED, recalledSoFar } from "./recalled.ts";

const MAX_RECORD_CHARS = 2000;
const MAX_RECALL_CHARS = 8000;

function recordLine({ id, content }: MemoryRecord): string {
  const cut = content.length > MAX_RECORD_CHARS ? " [Cut. The memory tool's search has the rest.]" : "";
  return `[${id}] ${head(content, MAX_RECORD_CHARS)}${cut}`;
}

const defaultFormat = (hits: MemoryRecord[]): string =>
  `<recalled_memories>\nNotes from earlier sessions, which may be out of date:\n${hits.map(recordLine).join("\n")}\n</recalled_memories>`;

const keyOf = ({ id, content }: MemoryRecord): string => shortHash(`${id}\0${content.trim()}`);

/** As many of the first records as fit in one recall. */
function fitting(records: MemoryRecord[]): MemoryRecord[] {
  let room = MAX_RECALL_CHARS;
  return records.filter((record) => {
    room -= recordLine(record).length;
    return room >= 0;
  });
}

/** Shows the model the hits that it has not seen: in the system prompt before the first request, and later as a notice. */
export function showRecalled(
  session: PluginSession,
  hits: MemoryRecord[],
  format: MemoryOptions["format"] = defaultFormat,
  followsHistory = false,
): void {
  const before = recalledSoFar(session);
  const said = followsHistory
    ? session.messages.flatMap(({ role, content }) => (role === "user" ? textOf(content) : []))
    : [];
  const isFresh = (hit: MemoryRecord): boolean =>
    !before.shown.includes(keyOf(hit)) &&
    !said.some((text) => text.includes(head(hit.content.trim(), MAX_RECORD_CHARS)));
  const fresh = fitting(hits.filter(isFresh));
  if (!fresh.length) return;
  const text = redact(format(fresh), session.services.secrets).trim();
  const shown = [...before.shown, ...fresh.map(keyOf)];
  if (!session.log.state.prefix && !followsHistory) {
    const system = [before.system, text].filter(Boolean).join("\n");
    session.state.set(RECALLED, { ...before, shown, system, inSystem: shown.length });
    return;
  }
  if (text) session.notice(text);
  session.state.set(RECALLED, { ...before, shown });
}
