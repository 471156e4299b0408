import type { RateLimiter } from "../model/rate-limiter.ts";
import type { Model, Transport } from "../model/types.ts";
import type { Permissions } from "../permissions/permissions.ts";
import type { Env } from "../system/paths.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import type { ScratchDir } from "../system/scratch.ts";
import type { AgentConfig } from "./agent-call.ts";
import type { Attendant } from "./attendant.ts";
import type { Budget } from "./budget.ts";
import type { Approvals } from "./calls/approvals.ts";
import type { Cards } from "./cards.ts";
import type { TaskRegistry } from "./tasks.ts";
import type { Warnings } from "./warnings.ts";

/** What a workspace has for the plugins that all its conversations share. Nothing here is any one conversation's. */
export interface WorkspaceServices {
  env: Env;
  /** The same without providers' keys, for commands that the model chose. */
  commandEnv: Env;
  /** Keys, which are hidden in results and errors. */
  secrets: ReadonlySet<string>;
  processes: ProcessRunner;
  tasks: TaskRegistry;
  cards: Cards;
}

/** What a conversation lends to its plugins: its own environment, keys and processes, and its workspace's tasks and cards. */
export interface PluginServices extends WorkspaceServices {
  /** Undefined when nothing may be stored. */
  dataDir: string | undefined;
  maxToolResultChars: number;
  scratch: ScratchDir;
  budget: Pick<
    Budget,
    "limits" | "setLimits" | "used" | "spent" | "exhausted" | "overspent" | "remainingMs" | "outOfTime"
  >;
  approvals: Pick<Approvals, "host" | "inTurn">;
  attendant: Pick<Attendant, "host" | "present" | "ask" | "confirm">;
  /** The id of the host adapter, once one is active. */
  hostId?: string;
  /** Throws for a name that no agent has. */
  agentNamed?(name: string): AgentConfig;
  /** The model for `provider/id`, with its key. */
  resolveModel(reference: string): Promise<Model>;
}

/** All that the sessions of one conversation share. */
export interface Services extends PluginServices {
  /** Whether the log is synced to the disk before a prompt is acknowledged and before a changing call begins. */
  durable: boolean;
  /** Whether any provider is waited for, and for a day. */
  patient: boolean;
  /** Whether messages name the SDK's options, and not flags. */
  isEmbedded: boolean;
  transport: Transport;
  limiter: RateLimiter;
  budget: Budget;
  approvals: Approvals;
  attendant: Attendant;
  warnings: Warnings;
  /** The providers that have answered this conversation, and so are worth waiting for. */
  answered: Set<string>;
  /** The policy of someone elsewhere for whom the work is done. A call needs its leave too. */
  narrowedBy?: Permissions;
  /** What takes over for the rest of a run when its model cannot be had. */
  fallbackModel?: Model;
  /** After `refused` was turned down, runs the commands that its key and headers came from again. False without any. */
  renewKeys(model: Model, refused: Pick<Model, "apiKey" | "headers">): Promise<boolean>;
}
