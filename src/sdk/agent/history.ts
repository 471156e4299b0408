// A history that the program keeps, as it leaves one run and enters the next.
import type { Session } from "../../agent/session.ts";
import { withSendableImages } from "../../model/messages.ts";
import type { AssistantMessage, Message } from "../../model/types.ts";
import type { AgentQueryMessage } from "../../protocol/program/chat-message.ts";
import { fromChat, toChat } from "../../runtime/program/chat-messages.ts";
import type { Prefix } from "../../session/entries.ts";
import { shortHash } from "../../system/hash.ts";
import { isRecord } from "../../system/records.ts";
import { isSeenFile } from "../../tools/file-access.ts";

/** A reply with what its provider wants back, which holds only after the very prefix and messages that `seal` stands for. */
type Signed = Pick<AssistantMessage, "content" | "model" | "api"> & { seal: string };

function sealsOf(prefix: Prefix | undefined, messages: readonly Message[]): string[] {
  let seal = shortHash(JSON.stringify(prefix ?? null));
  return messages.map((message) => {
    seal = shortHash(seal + JSON.stringify(toChat(message)));
    return seal;
  });
}

function carried(message: Message, seal: string | undefined): object | undefined {
  if (message.role === "tool" && isSeenFile(message.details))
    return { path: message.details.path, hash: message.details.hash };
  if (message.role !== "assistant" || !message.content.some(({ replay }) => replay)) return undefined;
  const { content, model, api } = message;
  return { content, model, api, seal };
}

export function historyOf({ log, messages }: Session): AgentQueryMessage[] {
  const seals = sealsOf(log.state.prefix, messages);
  return messages.map((message, index) => {
    const ama = carried(message, seals[index]);
    return { ...toChat(message), ...(ama && { ama }) };
  });
}

const isSigned = (value: unknown): value is Signed =>
  isRecord(value) &&
  typeof value.seal === "string" &&
  isRecord(value.model) &&
  Array.isArray(value.content) &&
  value.content.every(isRecord);

/** Puts it into a session as it is: no hook is asked about what has been said already. */
export async function seed(session: Session, history: readonly AgentQueryMessage[]): Promise<void> {
  const names = new Map(
    history.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => [call.id, call.function.name]),
  );
  const seals = new Map<number, string>();
  for (const { ama, ...given } of history) {
    let message: Message = fromChat(given, session.model);
    if (message.role !== "assistant") message.content = await withSendableImages(message.content);
    else if (isSigned(ama)) {
      const signed = { ...message, content: ama.content, model: ama.model, api: ama.api };
      // One that the program has edited is what it now says.
      if (Bun.deepEquals(toChat(signed), given)) {
        message = signed;
        seals.set(session.messages.length, ama.seal);
      }
    }
    if (message.role === "tool") message.toolName = names.get(message.toolCallId) ?? "";
    if (message.role === "tool" && isSeenFile(ama)) {
      message.details = ama;
      session.readFiles.set(ama.path, ama.hash);
    }
    session.append(message);
  }
  if (seals.size) session.hooks.on("StepStart", () => dropBrokenSeals(session, seals), "the SDK");
}

async function dropBrokenSeals(session: Session, seals: Map<number, string>): Promise<undefined> {
  if (!seals.size) return;
  const now = sealsOf(await session.context.currentPrefix(), session.messages);
  if ([...seals].some(([index, seal]) => now[index] !== seal)) await session.context.rewrite("flags", session.messages);
  seals.clear();
}
