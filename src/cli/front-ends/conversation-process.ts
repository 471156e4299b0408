// With AMA_CONVERSATION=child, the terminal and its conversation are two processes, with JSON lines between them.

import { Client } from "../../protocol/client.ts";
import { lineLink } from "../../protocol/line-link.ts";
import type { Attendance } from "../../protocol/vocabulary.ts";
import { serveRpc } from "../../rpc/server.ts";
import { Conversation } from "../../runtime/conversation.ts";
import type { FrontEnd } from "../../runtime/purposes.ts";
import { boundedLines } from "../../system/line-splitter.ts";
import { amaCommand } from "../../system/processes/executable.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { settingsFor } from "../session-flags.ts";
import { watchSignals } from "../signals.ts";
import { clientOf } from "./connect.ts";
import { stdioWire } from "./stdio-wire.ts";

/** What the child cannot work out from the arguments. */
export interface ChildRole {
  frontEnd: FrontEnd;
  attendance: Attendance;
  /** The user has just said so. */
  trust?: true;
  cwd: string;
}

async function* wholeLines(stream: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  for await (const line of boundedLines(stream, Number.POSITIVE_INFINITY)) if (typeof line === "string") yield line;
}

export function startConversationProcess({ argv, env }: Invocation, role: ChildRole): Client {
  // Apart from the terminal, whose keys are the client's to read. It ends with its input.
  const child = Bun.spawn([...amaCommand(), ...argv], {
    cwd: role.cwd,
    env: { ...env, AMA_CONVERSATION: JSON.stringify(role) },
    detached: true,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const end = async (): Promise<void> => {
    child.kill("SIGTERM");
    await child.exited;
  };
  const write = (line: string): void =>
    void Promise.try(() => child.stdin.write(line))
      .then(() => child.stdin.flush())
      .catch(() => {});
  return new Client(lineLink({ incoming: wholeLines(child.stdout), write, end }));
}

export async function serveConversation(invocation: Invocation, { trust, cwd, ...role }: ChildRole): Promise<void> {
  const wire = stdioWire(invocation.console, watchSignals().signal);
  await serveRpc(wire, async () => {
    const settings = await settingsFor({ ...invocation, cwd }, trust && { trust });
    return clientOf(new Conversation({ ...role, settings, engine: startEngine(invocation) }));
  });
}
