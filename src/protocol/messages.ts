import type { CommandType, Fields } from "./commands.ts";
import type { ErrorCode } from "./errors.ts";
import type { NumberedEvent } from "./events.ts";
import type { Data } from "./responses.ts";

export type CommandId = string | number;

export type Command<T extends CommandType = CommandType> = {
  [K in T]: { id?: CommandId; type: K; sessionId?: string; key?: string } & Fields<K>;
}[T];

export interface Failure {
  command: string | null;
  success: false;
  error: string;
  code: ErrorCode;
  /** What `ama` would exit with, where the failure has a code of its own. */
  exitCode?: number;
}

export type Response<T extends CommandType = CommandType> = { id: CommandId | null; type: "response" } & (
  | { [K in T]: { command: K; success: true; data: Data<K> } }[T]
  | Failure
);

export interface Hello {
  type: "hello";
  protocol: number;
}

/** Anything that a conversation sends. */
export type ProtocolMessage = Hello | Response | NumberedEvent;

/** A client's way to its conversation. Nothing about it shows whether that is in the same process. */
export interface Link {
  /** Takes anything, since the other side checks it. A promise asks a sender that can wait to do so. */
  send(command: unknown): void | Promise<void>;
  /** `onEnd` is called when the other side has gone by itself. */
  listen(onMessage: (message: ProtocolMessage) => void, onEnd: (why: string) => void): void;
  close(): Promise<void>;
}
