import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { failed } from "../../agent/ending.ts";
import type { Plugin, PluginApi, PluginSession } from "../../agent/plugin.ts";
import { textOf } from "../../protocol/content.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import {
  INCLUDE_FILE,
  originLink,
  WORKTREE,
  type WorktreeFacts,
  type WorktreeRequest,
  worktreesFolder,
} from "../../settings/worktree.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import type { Lock } from "../../system/lock.ts";
import { realPath } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { oneLine } from "../../system/text.ts";
import { Checkout, describeWork, type GitAccess, startingPoint } from "../../system/worktrees/checkout.ts";
import type { ConversationContext, EnteredWorktree } from "../feature.ts";
import { copyIncluded, exposedCopies, whatIsAbsent } from "./local-files.ts";
import { claim, removeIfSaved } from "./remove.ts";
import { runSetup, setupCommandOf } from "./setup-command.ts";

const SUBJECT_LENGTH = 72;

/** What a worktree needs of whoever holds it. */
export type Holder = Pick<ConversationContext, "settings" | "isTrusted" | "warn">;

/** Its processes are its own, since it is closed after the conversation's have been ended. */
const accessFor = ({ settings, isTrusted }: Holder): GitAccess => ({
  processes: new ProcessRunner(),
  env: settings.credentials.commandEnv(),
  runsFilters: () => isTrusted(),
});

function commitMessage({ id, messages, log }: PluginSession): string {
  const prompt = messages.findLast((message) => message.role === "user" && !message.origin);
  const subject = oneLine(prompt ? textOf(prompt.content) : log.header.title, SUBJECT_LENGTH).replaceAll("\0", "");
  return `${subject || "Save the work"}\n\nAma-Session: ${id}`;
}

/** The worktree that a conversation's top-level sessions work in. While it is held, nobody else uses or removes it. */
export class SessionWorktree implements EnteredWorktree {
  readonly facts: WorktreeFacts;
  readonly cwd: string;
  readonly plugin: Plugin = {
    name: "--worktree",
    attach: (api) => (api.session.parent ? undefined : this.#attach(api)),
  };
  gitFolders!: EnteredWorktree["gitFolders"];
  readonly #holder: Holder;
  readonly #access: GitAccess;
  readonly #checkout: Checkout;
  readonly #lock: Lock;
  #setup: AbortController | undefined;
  /** What this conversation has made, and takes back if no session gets to use it. */
  #made: "branch" | "folder" | undefined;
  #session: PluginSession | undefined;

  private constructor(holder: Holder, facts: WorktreeFacts, access: GitAccess) {
    const lock = claim(facts.folder);
    if (!lock)
      throw new AmaError(EXIT.session, `The worktree ${facts.folder} is in use by another ama. Close that one.`);
    this.facts = facts;
    this.cwd = resolve(facts.folder, facts.prefix);
    this.#lock = lock;
    this.#holder = holder;
    this.#access = access;
    this.#checkout = new Checkout(facts, access);
  }

  static async create(holder: Holder, id: string, request: WorktreeRequest): Promise<SessionWorktree> {
    const { cwd, dirs, overrides } = holder.settings;
    if (!dirs.data) throw new AmaError(EXIT.usage, "There is no folder for worktrees. Set HOME or AMA_DATA_DIR.");
    const access = accessFor(holder);
    try {
      const start = await startingPoint(access, cwd, request.base);
      const name = `${basename(start.repository)}-${crypto.randomUUID().slice(0, SHORT_ID_LENGTH)}`;
      const [folder, branch] = [join(worktreesFolder(dirs.data), name), `ama/${request.name ?? overrides.name ?? id}`];
      const worktree = new SessionWorktree(holder, { branch, folder, ...start }, access);
      return await worktree.#enter(async () => {
        await worktree.#checkout.create();
        worktree.#made = "branch";
      });
    } catch (error) {
      await access.processes.dispose();
      throw new AmaError(EXIT.usage, `--worktree: ${messageOf(error)}`);
    }
  }

  /** Enters a saved session's worktree, and checks it out again if it is gone. */
  static async reopen(holder: Holder, facts: WorktreeFacts): Promise<SessionWorktree> {
    const origin = resolve(facts.repository, facts.prefix);
    try {
      if (!existsSync(facts.repository)) throw new Error(`Its repository, ${facts.repository}, is gone.`);
      // Trust and the project's rules were read for this folder, and are not that repository's.
      if (holder.settings.cwd !== origin) throw new Error(`It belongs to ${origin}. Resume it from there.`);
      const worktree = new SessionWorktree(holder, facts, accessFor(holder));
      return await worktree.#enter(() => worktree.#restore());
    } catch (error) {
      const what = `This session cannot go on in its worktree. ${messageOf(error)}`;
      throw new AmaError(EXIT.session, `${what}\nIts history can still be read, with: ama sessions show SESSION`);
    }
  }

  /** For work on a session that is not open. A worktree that was gone is checked out for the while. */
  static async visit<T>(
    holder: Holder,
    facts: WorktreeFacts,
    work: (commit: (message: string) => Promise<void>) => Promise<T>,
  ): Promise<T> {
    const worktree = await SessionWorktree.reopen(holder, facts);
    const wasGone = worktree.#made !== undefined;
    worktree.#made = undefined;
    try {
      return await work((message) => worktree.#commit(message));
    } finally {
      const stays = wasGone && (await removeIfSaved(worktree.#checkout));
      if (stays) holder.warn(stays);
      await worktree.close({ keepsFolder: true });
    }
  }

  /** Stops the setup command. */
  interrupt(): void {
    this.#setup?.abort();
  }

  /** Commits what is left, and lets go. Unless `keepsFolder`, the folder is removed if nothing is lost with it. */
  async close({ keepsFolder }: { keepsFolder: boolean }): Promise<void> {
    const { folder, base } = this.facts;
    const { warn } = this.#holder;
    const session = this.#session;
    try {
      if (session) await this.#commit(commitMessage(session), false);
      if (!session && this.#made) {
        await this.#checkout.discard();
        rmSync(originLink(folder), { force: true });
      } else if (session && (!keepsFolder || this.#isUnused)) {
        const stays = await removeIfSaved(this.#checkout);
        if (stays) return warn(stays);
      }
      if (this.#isUnused && (await this.#checkout.tip()) === base) await this.#checkout.dropBranch(base);
    } catch (error) {
      warn(this.#failureText(error));
    } finally {
      this.#lock.release();
      await this.#access.processes.dispose();
    }
  }

  /** No saved session names the branch. */
  get #isUnused(): boolean {
    return this.#made === "branch" && !this.#session?.messages.length;
  }

  async #enter(prepare: () => Promise<void>): Promise<this> {
    try {
      await prepare();
      this.gitFolders = await this.#checkout.verify();
      if (realPath(this.cwd) !== this.cwd) throw new Error(`On ${this.facts.branch}, ${this.facts.prefix} is a link.`);
      mkdirSync(this.cwd, { recursive: true });
      return this;
    } catch (error) {
      await this.close({ keepsFolder: true });
      throw error;
    }
  }

  async #restore(): Promise<void> {
    const { folder, branch } = this.facts;
    if (existsSync(folder) && readdirSync(folder).length) {
      const { own } = await this.#checkout.verify();
      if (existsSync(join(own, "index")) || existsSync(originLink(folder))) return;
      // Its process died while it was being filled, before anyone could work in it.
      await this.#checkout.discard();
    }
    if (!(await this.#checkout.tip()))
      throw new Error(`Its branch is gone. To go on from the present commit, run: git branch ${shellQuote(branch)}`);
    rmSync(originLink(folder), { force: true });
    await this.#checkout.checkOut();
    this.#made = "folder";
  }

  async #attach(api: PluginApi): Promise<void> {
    const { session } = api;
    const { branch, folder, repository } = this.facts;
    const isFresh = !existsSync(originLink(folder));
    if (isFresh) await this.#setUp(session);
    const isNewHere = isFresh || !session.state.get(WORKTREE);
    const absent = isNewHere ? await whatIsAbsent(this.#checkout, this.#holder.isTrusted()) : [];
    const lacks = absent.length ? `The worktree lacks, of what ${repository} has: ${absent.join("; ")}.` : undefined;
    api.addInstructions({
      section: "worktree",
      text: `You are in a git worktree, on the branch ${branch}. Stay on it, and leave the main checkout alone. Your changes are committed when you finish.`,
    });
    api.on("session_start", () => {
      if (this.#session?.messages.length) this.#made = undefined;
      this.#session = session;
      if (!session.state.get(WORKTREE)) session.state.set(WORKTREE, this.facts);
      session.notify("info", `Working on the branch ${branch}, in ${folder}`);
      if (lacks) session.warn(lacks);
    });
    // With the first prompt, so that a session that is never used leaves no log.
    let untold = lacks;
    api.hook("StepStart", () => {
      if (untold) session.notice(untold);
      untold = undefined;
    });
    api.hook("SaveWork", async () => {
      const { run } = session;
      if (!run) return;
      run.branch = branch;
      // Again with each run, so that neither a rewind nor one damaged line sends the session to the main checkout.
      session.state.set(WORKTREE, this.facts);
      try {
        await this.#commit(commitMessage(session));
      } catch (error) {
        if (run.ending) session.warn(this.#failureText(error));
        else run.end(failed("storage", this.#failureText(error)));
      }
    });
  }

  async #setUp(session: PluginSession): Promise<void> {
    const { folder, repository } = this.facts;
    const { settings, isTrusted } = this.#holder;
    const setup = await setupCommandOf(settings, repository);
    if (isTrusted()) {
      this.#setup = new AbortController();
      await copyIncluded(this.#checkout);
      if (setup) await runSetup(session, setup, this.facts, this.#setup.signal);
    } else {
      const hasList = existsSync(join(repository, INCLUDE_FILE));
      const skipped = [hasList && INCLUDE_FILE, setup && "worktree.setup"].filter(Boolean).join(" and ");
      if (skipped) this.#holder.warn(`Skipped ${skipped}: this folder is not trusted. To use it, pass --trust.`);
    }
    symlinkSync(repository, originLink(folder), "junction");
  }

  async #commit(message: string, warnsOfRest = true): Promise<void> {
    const { branch, folder } = this.facts;
    const left = await this.#checkout.commit(message, () => exposedCopies(this.#checkout));
    if (left.length && warnsOfRest)
      this.#holder.warn(`Not committed to ${branch}, and only in ${folder}: ${describeWork(left)}.`);
  }

  #failureText(error: unknown): string {
    return `The work was not committed to ${this.facts.branch}. Look for it in ${this.facts.folder}. ${messageOf(error)}`;
  }
}
