// The command line puts a conversation and its first client together. No client can tell how that was done.
import { Client } from "../../protocol/client.ts";
import { Connection } from "../../runtime/connection.ts";
import type { Conversation } from "../../runtime/conversation.ts";

/** The client of a conversation in this process, which ends when the client is closed. */
export const clientOf = (conversation: Conversation): Client =>
  new Client(new Connection(conversation, { endsConversation: true }));
