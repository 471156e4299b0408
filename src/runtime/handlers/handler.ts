import type { CommandType, Fields, ServerCommand } from "../../protocol/commands.ts";
import { busyError } from "../../protocol/errors.ts";
import type { Data } from "../../protocol/responses.ts";
import type { Conversation } from "../conversation.ts";

export interface HandlerContext {
  conversation: Conversation;
  /** Aborted by `cancel`, by a later `abort`, and when the client leaves. */
  signal: AbortSignal;
  /** A prompt that comes with the same one again is not sent again. */
  key?: string;
  /** Lets the client's later commands go ahead, before this one is answered. */
  release(): void;
}

/** These are about the client's own connection, which answers them itself. */
export type ConnectionCommand = "subscribe" | "cancel";

export type Handlers = {
  [T in Exclude<CommandType, ConnectionCommand | ServerCommand>]: (
    fields: Fields<T>,
    context: HandlerContext,
  ) => Data<T> | Promise<Data<T>>;
};

export function requireIdle({ session }: Conversation): void {
  if (session.run) throw busyError();
}

export const nobodyWaits = (requestId: string): Error =>
  new Error(`No request "${requestId}" is waiting. It may have been answered, timed out or been aborted.`);
