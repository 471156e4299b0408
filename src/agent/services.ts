import type { RateLimiter } from "../model/rate-limiter.ts";
import type { Model, Transport } from "../model/types.ts";
import type { Env } from "../system/paths.ts";
import type { ProcessRunner } from "../system/process.ts";
import type { ScratchDir } from "../system/scratch.ts";
import type { Approvals } from "./approvals.ts";
import type { Attendant } from "./attendant.ts";
import type { Budget } from "./budget.ts";
import type { Cards } from "./cards.ts";
import type { Plugin } from "./plugin.ts";
import type { Session, SessionOptions } from "./session.ts";
import type { TaskRegistry } from "./tasks.ts";
import type { Warnings } from "./warnings.ts";

export interface ChildOptions
  extends Partial<Pick<SessionOptions, "cwd" | "model" | "thinking" | "params" | "background">> {
  /** Only these tools. */
  tools?: string[];
  /** Attached after the plugins that every session gets. */
  plugins?: Plugin[];
}

/** What all the sessions of one runtime share. Nothing is shared between runtimes. */
export interface Services {
  /** The environment that ama was started with. */
  env: Env;
  /** The same without providers' keys, for commands that the model chose. */
  commandEnv: Env;
  /** Keys, which are hidden in results and errors. */
  secrets: ReadonlySet<string>;
  /** Undefined when nothing may be stored. */
  dataDir: string | undefined;
  maxToolResultChars: number;
  scratch: ScratchDir;
  processes: ProcessRunner;
  transport: Transport;
  limiter: RateLimiter;
  budget: Budget;
  tasks: TaskRegistry;
  cards: Cards;
  approvals: Approvals;
  attendant: Attendant;
  warnings: Warnings;
  /** The providers that have answered in this process, and so are worth waiting for. */
  answered: Set<string>;
  /** What takes over for the rest of a run when its model cannot be had. */
  fallbackModel?: Model;
  /** The id of the host adapter, once one is active. */
  hostId?: string;
  /** The model for `provider/id`, with its key. */
  resolveModel(reference: string): Promise<Model>;
  /** After `refused` was turned down, runs the commands that its key and headers came from again. False without any. */
  renewKeys(model: Model, refused: Pick<Model, "apiKey" | "headers">): Promise<boolean>;
  /** A subagent's session: its own log and context, under its parent's rules. The caller disposes of it. */
  openChild(parent: Session, options?: ChildOptions): Promise<Session>;
}
