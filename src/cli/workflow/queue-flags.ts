import type { Settings } from "../../settings/settings.ts";
import type { QueueServer } from "../../worker/server.ts";
import { type Flag, usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { readFlagFile, settingsFor } from "../session-flags.ts";

export const QUEUE_FLAGS: readonly Flag[] = [
  ["--queue [url]", "The Valkey or Redis server between a workflow and its workers. By default AMA_QUEUE_URL"],
  ["--queue-ca <file>", "The certificate of a private authority, for a rediss:// queue"],
];

/** The server, and settings that keep its password from commands, logs and models. */
export async function queueFor(invocation: Invocation): Promise<{ server: QueueServer; settings: Settings }> {
  const {
    args,
    env: { AMA_QUEUE_URL, ...env },
  } = invocation;
  const [url, ca] = [args.text("queue") || AMA_QUEUE_URL, args.text("queue-ca")];
  if (!url) throw usageError("Name the queue, with --queue URL or AMA_QUEUE_URL.");
  const { QueueServer, readAddress } = await import("../../worker/server.ts");
  const address = readAddress(url, ca && readFlagFile("--queue-ca", ca, invocation));
  const settings = await settingsFor({ ...invocation, env });
  for (const secret of address.secrets) settings.credentials.secrets.add(secret);
  return { server: new QueueServer(address), settings };
}
