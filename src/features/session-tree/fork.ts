import { findTurn } from "../../session/turns.ts";
import type { ConversationContext } from "../feature.ts";

export interface ForkResult {
  sessionId: string;
  sessionFile?: string;
  parentSession: string;
  /** The prompt of the turn that the fork stops short of. */
  prompt?: string;
}

/** Goes on in a copy of the current session: all of it, or what came before user turn `turn`. Files stay as they are. */
export async function forkSession(
  host: ConversationContext,
  options: { turn?: number; name?: string } = {},
): Promise<ForkResult> {
  const { session } = host;
  if (session.run) throw new Error("A fork has to wait until the agent has stopped.");
  const before = options.turn === undefined ? undefined : findTurn(session.log, options.turn);
  if (!before && !session.messages.length) throw new Error("There is nothing to fork yet.");
  const log = host.newLog({ parentSession: session.id });
  try {
    log.copyFrom(session.log, (before ? before.parentId : session.log.leafId) ?? 0);
    if (options.name) log.rename(options.name);
  } catch (error) {
    log.close();
    throw error;
  }
  await host.adopt(log, "fork");
  return { sessionId: log.header.id, sessionFile: log.file, parentSession: session.id, prompt: before?.prompt };
}
