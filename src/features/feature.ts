import type { Listener } from "../agent/events.ts";
import type { Plugin, PluginSession } from "../agent/plugin.ts";
import type { PluginServices, WorkspaceServices } from "../agent/services.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { SessionLog } from "../session/log.ts";
import type { SessionStore } from "../session/store.ts";
import type { ModelCatalog } from "../settings/model-catalog.ts";
import type { Overrides, Settings } from "../settings/settings.ts";
import type { Setup } from "../settings/setup.ts";
import type { WorktreeFacts } from "../settings/worktree.ts";
import type { GitFolders } from "../system/worktrees/checkout.ts";

/** Which session to open: a new one, the workspace's latest, or one named by id or path. */
export type SessionChoice = "new" | "latest" | ({ resume: string; readBefore?: SessionLog } & Opening);

export interface Opening {
  /** Goes on exactly where its last process ended. */
  pickUp?: boolean;
  /** Called once the session is the current one, before any hook or run. */
  beforeWork?(): void;
}

/** What a conversation is for. It is fixed at the start, and outlives every client. */
export interface Purpose {
  /** As host adapters are told. */
  mode: "interactive" | "line" | "print" | "rpc";
  /** A plan is put to the user, who may have it carried out. */
  reviewsPlans?: true;
  /** A run is all that there is, so nothing could be woken after it. */
  endsWithRun?: true;
  /** Nobody need be there, so a provider is waited for a day. Others know it by its session, which it keeps. */
  isJob?: true;
  /** It is part of another program, whose variables are its own. */
  isEmbedded?: true;
  /** The user calls tools in it, and no model works. So no hook is told that a session starts or ends. */
  onlyCalls?: true;
}

export interface WorkspaceContext {
  readonly cwd: string;
  /** The data folder whose modules run here, if any do. */
  readonly modulesDataDir: string | undefined;
  readonly services: WorkspaceServices;
  /** The one value under this key for all its conversations, which the first to ask makes. */
  shared<T>(key: string, make: () => T): T;
  /** Loads host adapters and modules, where that can be done. */
  readonly importUserCode: Overrides["importUserCode"];
}

/** The worktree that a conversation's top-level session works in. */
export interface EnteredWorktree {
  readonly facts: WorktreeFacts;
  /** The folder in it that stands for the settings' `cwd`. */
  readonly cwd: string;
  readonly gitFolders: GitFolders;
  readonly plugin: Plugin;
}

/** A conversation as its features know it. */
export interface ConversationContext {
  readonly settings: Settings;
  /** Trust, saved rules, memory and sessions stay with the settings' `cwd`, wherever the work is done. */
  readonly worktree: EnteredWorktree | undefined;
  readonly purpose: Purpose;
  readonly workspace: WorkspaceContext;
  readonly services: PluginServices;
  readonly models: ModelCatalog;
  /** Undefined when there is no data folder. */
  readonly store: SessionStore | undefined;
  readonly importUserCode: Overrides["importUserCode"];
  /** The current top-level session. */
  readonly session: PluginSession;
  readonly events: { emit(event: AgentEvent): void; subscribe(listener: Listener): Dispose };
  /** Whether the workspace is trusted now or, with `above`, that folder above it. */
  isTrusted(above?: string): boolean;
  /** Whether a client watches this job, and so may soon give it another prompt. */
  isWatched(): boolean;
  /** For every conversation in the workspace, until the function returned is called. */
  withdrawTrust(): Dispose;
  warn(message: string): void;
  setModel(reference: string): Promise<void>;
  /** These two put another session in place of the current one, which stays if that fails. */
  open(choice: SessionChoice): Promise<unknown>;
  adopt(log: SessionLog, reason: "fork"): Promise<unknown>;
  /** An empty log, in the place where this conversation saves them. */
  newLog(options: { parentSession: string }): SessionLog;
}

export type Loaded = Plugin | undefined | false;

/**
 * A feature's one entry point. Each method makes a plugin for one owner, which disposes of it. They run before the first
 * request: a feature that is off imports nothing, and one that is on imports its heavy parts when they are first used.
 */
export interface Feature {
  /** It runs the user's code or programs, or contacts a service, as soon as a session has it. */
  reachesOut?: true;
  perWorkspace?(workspace: WorkspaceContext): Loaded | Promise<Loaded>;
  perConversation?(conversation: ConversationContext): Loaded | Promise<Loaded>;
  /** Subagents' sessions count too. */
  perSession?(conversation: ConversationContext, setup: Setup): Loaded | Promise<Loaded>;
}

/** A feature whose plugin needs no settings. */
export const always = (plugin: Loaded): Feature => ({ perConversation: () => plugin });
