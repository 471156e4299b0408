import { Client } from "../../src/protocol/client.ts";
import type { Link } from "../../src/protocol/messages.ts";
import { Connection } from "../../src/runtime/connection.ts";
import type { Conversation } from "../../src/runtime/conversation.ts";

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

/** What a socket does to a link: everything arrives later, and as JSON. */
function distant(link: Link): Link {
  return {
    send: (command) => void setImmediate(() => link.send(asJson(command))),
    listen: (onMessage, onEnd) => link.listen((message) => void setImmediate(onMessage, asJson(message)), onEnd),
    close: () => link.close(),
  };
}

/** One more client of a conversation, which goes on when the client leaves. */
export function joinConversation(conversation: Conversation, { isDistant = false } = {}): Client {
  const link = new Connection(conversation);
  return new Client(isDistant ? distant(link) : link);
}
