import type { Message, Model } from "../model/types.ts";
import type { Denial } from "../protocol/shapes.ts";
import type { SessionLog } from "../session/log.ts";
import type { Spending } from "./agent-call.ts";
import type { Context } from "./context.ts";
import type { HookBus } from "./hooks.ts";
import type { Inbox } from "./inbox.ts";
import type { RecoveryOptions } from "./loop/recovery.ts";
import type { PluginSession } from "./plugin.ts";
import type { Run } from "./run.ts";
import type { Services } from "./services.ts";
import type { ToolRegistry } from "./tool-registry.ts";

/** A session as the loop and the pipeline know it: they also write to it. */
export interface CoreSession extends PluginSession {
  readonly root: CoreSession;
  readonly services: Services;
  readonly log: SessionLog;
  readonly tools: ToolRegistry;
  readonly hooks: HookBus;
  readonly context: Context;
  readonly inbox: Inbox;
  readonly run: Run | undefined;
  readonly recovery: RecoveryOptions | undefined;
  /** Adds a message to the conversation, and to the log before anything else can depend on it. */
  append(message: Message, dequeued?: string): void;
  /** Counts a request that is logged already toward the run, and toward whoever pays for this session. */
  charge(spending: Omit<Spending, "requestId">): void;
  recordDenial(denial: Denial, unanswered: boolean): void;
  /** Has another model take over until the run ends or, with undefined, hands back. */
  standIn(model: Model | undefined): void;
}
