import type { CommandResult } from "../../protocol/shapes.ts";
import type { ConversationContext } from "../feature.ts";

export type ConversationCommand = (
  conversation: ConversationContext,
  args: string,
  signal: AbortSignal,
) => Promise<CommandResult | undefined>;
