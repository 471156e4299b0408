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
import { oneLine } from "../../system/text.ts";
import { Checkout, describeWork, type GitAccess, startingPoint } from "../../system/worktrees/checkout.ts";
import type { ConversationContext, EnteredWorktree } from "../feature.ts";
import { copyIncluded, exposedCopies, whatIsAbsent } from "./local-files.ts";
import { claim, removeIfSaved } from "./remove.ts";
import { runSetup, setupCommandOf } from "./setup-command.ts";

const SUBJECT_LENGTH = 72;

/** Its processes are its own, since it is closed after the conversation's have been ended. */
const accessFor = ({ services, isTrusted }: ConversationContext): GitAccess => ({
  processes: new ProcessRunner(),
  env: services.commandEnv,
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
  readonly #conversation: ConversationContext;
  readonly #access: GitAccess;
  readonly #checkout: Checkout;
  readonly #lock: Lock;
  #setup: AbortController | undefined;
  /** What this conversation has made, and takes back if no session gets to use it. */
  #made: "branch" | "folder" | undefined;
  #session: PluginSession | undefined;

  private constructor(conversation: ConversationContext, facts: WorktreeFacts, access: GitAccess) {
    const lock = claim(facts.folder);
    if (!lock)
      throw new AmaError(EXIT.session, `The worktree ${facts.folder} is in use by another ama. Close that one.`);
    this.facts = facts;
    this.cwd = resolve(facts.folder, facts.prefix);
    this.#lock = lock;
    this.#conversation = conversation;
    this.#access = access;
    this.#checkout = new Checkout(facts, access);
  }

  static async create(
    conversation: ConversationContext,
    id: string,
    request: WorktreeRequest,
  ): Promise<SessionWorktree> {
    const { cwd, dirs, overrides } = conversation.settings;
    if (!dirs.data) throw new AmaError(EXIT.usage, "There is no folder for worktrees. Set HOME or AMA_DATA_DIR.");
    const access = accessFor(conversation);
    try {
      const start = await startingPoint(access, cwd, request.base);
      const name = `${basename(start.repository)}-${crypto.randomUUID().slice(0, SHORT_ID_LENGTH)}`;
      const [folder, branch] = [join(worktreesFolder(dirs.data), name), `ama/${request.name ?? overrides.name ?? id}`];
      const worktree = new SessionWorktree(conversation, { branch, folder, ...start }, access);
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
  static async reopen(conversation: ConversationContext, facts: WorktreeFacts): Promise<SessionWorktree> {
    const origin = resolve(facts.repository, facts.prefix);
    try {
      if (!existsSync(facts.repository)) throw new Error(`Its repository, ${facts.repository}, is gone.`);
      // Trust and the project's rules were read for this folder, and are not that repository's.
      if (conversation.settings.cwd !== origin) throw new Error(`It belongs to ${origin}. Resume it from there.`);
      const worktree = new SessionWorktree(conversation, facts, accessFor(conversation));
      return await worktree.#enter(() => worktree.#restore());
    } catch (error) {
      const what = `This session cannot go on in its worktree. ${messageOf(error)}`;
      throw new AmaError(EXIT.session, `${what} To read it, see: ama sessions show --help`);
    }
  }

  /** Stops the setup command. */
  interrupt(): void {
    this.#setup?.abort();
  }

  /** Commits what is left, and lets go. Unless `keepsFolder`, the folder is removed if nothing is lost with it. */
  async close({ keepsFolder }: { keepsFolder: boolean }): Promise<void> {
    const { folder, base } = this.facts;
    const { warn } = this.#conversation;
    const session = this.#session;
    try {
      if (session) await this.#commit(session);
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
      throw new Error(`Its branch is gone. To go on from the present commit, run: git branch ${branch}.`);
    rmSync(originLink(folder), { force: true });
    await this.#checkout.checkOut();
    this.#made = "folder";
  }

  async #attach(api: PluginApi): Promise<void> {
    const { session } = api;
    const { branch, folder, repository } = this.facts;
    const record = (): void => void (session.state.get(WORKTREE) || session.state.set(WORKTREE, this.facts));
    const isFresh = !existsSync(originLink(folder));
    if (isFresh) await this.#setUp(session);
    const isNewHere = isFresh || !session.state.get(WORKTREE);
    const absent = isNewHere ? await whatIsAbsent(this.#checkout, this.#conversation.isTrusted()) : [];
    const lacks = absent.length ? `The worktree lacks, of what ${repository} has: ${absent.join("; ")}.` : undefined;
    api.addInstructions({
      section: "worktree",
      text: `You are in a git worktree, on the branch ${branch}. Stay on it, and leave the main checkout alone. Your changes are committed when you finish.`,
    });
    api.on("session_start", () => {
      if (this.#session?.messages.length) this.#made = undefined;
      this.#session = session;
      record();
      session.notify("info", `Working on the branch ${branch}, in ${folder}`);
      if (lacks) session.warn(lacks);
    });
    // With the first prompt, so that a session that is never used leaves no log.
    let untold = lacks;
    api.hook("StepStart", () => {
      // A rewind may have gone back to before the session had a worktree.
      record();
      if (untold) session.notice(untold);
      untold = undefined;
    });
    api.hook("SaveWork", async () => {
      const { run } = session;
      if (!run) return;
      run.branch = branch;
      try {
        const left = await this.#commit(session);
        if (left) session.warn(`Not committed to ${branch}, and only in ${folder}: ${left}.`);
      } catch (error) {
        if (run.ending) session.warn(this.#failureText(error));
        else run.end(failed("storage", this.#failureText(error)));
      }
    });
  }

  async #setUp(session: PluginSession): Promise<void> {
    const { folder, repository } = this.facts;
    const { settings, isTrusted } = this.#conversation;
    const setup = await setupCommandOf(settings, repository);
    if (isTrusted()) {
      this.#setup = new AbortController();
      await copyIncluded(this.#checkout);
      if (setup) await runSetup(session, setup, this.facts, this.#setup.signal);
    } else {
      const hasList = existsSync(join(repository, INCLUDE_FILE));
      const skipped = [hasList && INCLUDE_FILE, setup && "worktree.setup"].filter(Boolean).join(" and ");
      if (skipped) this.#conversation.warn(`Skipped ${skipped}: this folder is not trusted. To use it, pass --trust.`);
    }
    symlinkSync(repository, originLink(folder), "junction");
  }

  /** Gives what could not be committed. */
  async #commit(session: PluginSession): Promise<string> {
    await this.#checkout.verify();
    return describeWork(await this.#checkout.commit(commitMessage(session), await exposedCopies(this.#checkout)));
  }

  #failureText(error: unknown): string {
    return `The work was not committed to ${this.facts.branch}. Look for it in ${this.facts.folder}. ${messageOf(error)}`;
  }
}
