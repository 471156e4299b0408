import type { ConversationContext } from "../features/feature.ts";
import type { SessionWorktree } from "../features/worktree/session-worktree.ts";
import { CodedError } from "../protocol/errors.ts";
import type { SessionLog } from "../session/log.ts";
import { worktreeOf } from "../settings/worktree.ts";

/** Where one conversation's sessions work, when that is not its own folder. It holds each worktree until it ends. */
export class Worktrees {
  /** That of the session that is open, or being opened. */
  current: SessionWorktree | undefined;
  readonly #conversation: ConversationContext;
  readonly #held: Promise<SessionWorktree | undefined>[] = [];
  #isClosed = false;

  constructor(conversation: ConversationContext) {
    this.#conversation = conversation;
  }

  /** Enters the place where a log's session works, and goes back if `open` then fails. */
  async openIn<T>(log: SessionLog, isResumed: boolean, open: () => Promise<T>): Promise<T> {
    const before = this.current;
    try {
      await this.#enterFor(log, isResumed);
      if (this.#isClosed) throw new CodedError("aborted", "The conversation has ended.");
      return await open();
    } catch (error) {
      this.current = before;
      throw error;
    }
  }

  /** A session goes on in its own. A new one stays where the last was, and with `--worktree` so does any other. */
  async #enterFor(log: SessionLog, isResumed: boolean): Promise<void> {
    const facts = worktreeOf(log);
    const request = this.#conversation.settings.overrides.worktree;
    if (!facts && !request) {
      if (isResumed) this.current = undefined;
      return;
    }
    const held = await Promise.all(this.#held);
    const known = facts
      ? held.find((each) => each?.facts.folder === facts.folder)
      : (this.current ?? held.find(Boolean));
    this.current = known ?? (await this.#hold(log));
  }

  async close(how: { keepsFolder: boolean }): Promise<void> {
    this.#isClosed = true;
    for (const worktree of await Promise.all(this.#held.splice(0))) await worktree?.close(how);
  }

  #hold(log: SessionLog): Promise<SessionWorktree> {
    const [conversation, facts] = [this.#conversation, worktreeOf(log)];
    const entering = import("../features/worktree/session-worktree.ts").then(({ SessionWorktree }) =>
      facts
        ? SessionWorktree.reopen(conversation, facts)
        : SessionWorktree.create(conversation, log.header.id, conversation.settings.overrides.worktree ?? {}),
    );
    this.#held.push(entering.catch(() => undefined));
    return entering;
  }
}
