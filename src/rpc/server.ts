import type { Client } from "../protocol/client.ts";
import type { Fields } from "../protocol/commands.ts";
import { readLine } from "../protocol/reading.ts";
import { PROTOCOL_VERSION } from "../protocol/vocabulary.ts";
import type { Wire } from "../protocol/wire.ts";
import { untilAborted, within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";

/** How long a run that no command waits for may go on after the input has ended. */
const LAST_RUN_MS = 2000;

/** Relays each line as a command. Resolves when the input has ended, with the promise of the last response. */
async function relayLines(wire: Wire, client: Client): Promise<{ answered: Promise<void> }> {
  const { promise: answered, resolve } = Promise.withResolvers<void>();
  // The input itself counts as one, so that the count cannot reach zero before it has ended.
  let open = 1;
  const countDown = (): void => void (--open || resolve());
  client.onRelayed = (response) => {
    wire.send(response);
    countDown();
  };
  for await (const line of wire.lines) {
    open++;
    await client.relay(readLine(line));
  }
  countDown();
  return { answered };
}

/** `ama --mode rpc`: commands in, responses and events out, until the input ends. Without `session`, a command opens it. */
export async function serveRpc(wire: Wire, connect: () => Promise<Client>, session?: Fields<"open">): Promise<void> {
  wire.send({ type: "hello", protocol: PROTOCOL_VERSION });
  let client: Client | undefined;
  let last = { sessionId: "", seq: 0 };
  try {
    client = await connect();
    client.listen((event) => {
      last = event;
      wire.send(event);
    });
    if (session) await client.request("open", session);
    const { answered } = await relayLines(wire, client);

    client.tell("set_attendance", { attendance: "deny" });
    client.tell("end_callbacks");
    await untilAborted(answered, wire.stopped);
    await untilAborted(
      within(
        LAST_RUN_MS,
        client.request("settle").catch(() => {}),
      ),
      wire.stopped,
    );
  } catch (error) {
    await client?.close();
    wire.send({
      type: "notification",
      level: "error",
      message: messageOf(error),
      sessionId: last.sessionId,
      seq: last.seq + 1,
    });
    throw error;
  }
  await client.close();
}
