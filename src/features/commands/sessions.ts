import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { markdownPieces } from "../../session/markdown.ts";
import { statIfExists, writeFileSafely } from "../../system/files.ts";
import { displayPath, resolvePath } from "../../system/paths.ts";
import { count, oneLine } from "../../system/text.ts";
import type { ConversationContext } from "../feature.ts";
import type { ConversationCommand } from "./command.ts";

const MAX_SESSIONS_OFFERED = 500;

function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  return `${minutes < 24 * 60 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / 1440), "day")} ago`;
}

/** The file of the session that the user picks among this workspace's. It may be asked before any is open. */
export async function pickSession(
  conversation: ConversationContext,
  signal: AbortSignal,
  exceptId?: string,
): Promise<string | undefined> {
  const saved = (conversation.store?.list(conversation.settings.cwd) ?? []).filter(({ id }) => id !== exceptId);
  const options = saved.slice(0, MAX_SESSIONS_OFFERED).map(({ id, file, name, title, updatedAt }) => ({
    value: file,
    label: oneLine(name ?? title, 100) || "(no prompt)",
    description: `${ago(updatedAt)} · ${id.slice(0, SHORT_ID_LENGTH)}`,
  }));
  if (options.length) return conversation.services.attendant.ask({ title: "Resume a session", options }, signal);
  conversation.events.emit({ type: "notification", level: "info", message: "This folder has no session to resume." });
  return undefined;
}

export const newSession: ConversationCommand = async (conversation) => void (await conversation.open("new"));

export const resumeSession: ConversationCommand = async (conversation, args, signal) => {
  if (!args && !conversation.services.attendant.present) throw new Error("Name a session. See: ama sessions list");
  const resume = args || (await pickSession(conversation, signal, conversation.session.id));
  return void (resume && (await conversation.open({ resume })));
};

export const exportSession: ConversationCommand = async ({ session, services }, args, signal) => {
  if (!session.messages.length) return { text: "There is nothing to export yet." };
  const name = `ama-${session.id.slice(0, SHORT_ID_LENGTH)}.md`;
  const given = resolvePath(session.cwd, args.replace(/^(["'])(.*)\1$/, "$2") || ".", services.env);
  const file = statIfExists(given)?.isDirectory() ? resolvePath(given, name, services.env) : given;
  const shown = displayPath(session.cwd, file);
  if (statIfExists(file) && !(await services.attendant.confirm({ title: `Replace ${shown}?` }, signal)))
    return { text: `${shown} exists, and was left as it is. Name another file.` };
  writeFileSafely(file, [...markdownPieces(session.log)].join(""));
  return { text: `Saved the conversation in ${shown}.` };
};
