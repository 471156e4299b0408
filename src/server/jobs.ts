import { isAbsolute } from "node:path";
import type { Fields } from "../protocol/commands.ts";
import { CodedError, STOPPING } from "../protocol/errors.ts";
import type { Data } from "../protocol/responses.ts";
import { promptHandlers } from "../runtime/handlers/prompts.ts";
import { idOfLog } from "../session/jobs/job-index.ts";
import { statIfExists } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { realPath } from "../system/paths.ts";
import { oneLine } from "../system/text.ts";
import { Job } from "./job.ts";
import { flagsOf } from "./start-flags.ts";
import type { Peer, Surroundings } from "./surroundings.ts";

/** The same key always gives the same job, so that nothing has to remember it. */
const idFor = (key: string): string => Bun.randomUUIDv5(key, "oid");

/** A path would name any file as a log. */
export function checkedId(sessionId: string): string {
  if (/^[\w-]+$/.test(sessionId)) return sessionId;
  throw new CodedError("invalid", `"${oneLine(sessionId, 60)}" is no session's id.`);
}

/** The server's jobs. Only those that are in use are in memory. */
export class Jobs {
  readonly #around: Surroundings;
  readonly #inUse = new Map<string, Job>();
  #isClosed = false;

  constructor(around: Surroundings) {
    this.#around = around;
    around.list.openLog = (file) => {
      const log = this.#inUse.get(idOfLog(file))?.session?.log;
      return log?.isSaved ? log : undefined;
    };
  }

  get loaded(): number {
    return this.#inUse
      .values()
      .filter(({ isLoaded }) => isLoaded)
      .toArray().length;
  }

  get(sessionId: string | undefined): Job {
    if (!sessionId)
      throw new CodedError("invalid", 'A command for a job needs its "sessionId". See get_jobs, and start.');
    const known = this.#inUse.get(sessionId);
    if (known) return known;
    return this.of(this.#around.list.fileOf(checkedId(sessionId), "/"));
  }

  /** The session of a job that is in memory. */
  sessionOf(file: string): Job["session"] {
    return this.#inUse.get(idOfLog(file))?.session;
  }

  of(file: string): Job {
    return this.#use(idOfLog(file), file);
  }

  async start(
    fields: Fields<"start">,
    env: Env | undefined,
    key: string | undefined,
    schedule?: string,
  ): Promise<Data<"start">> {
    const { cwd, resume, pickUp, message = "", images, attachments, literal, schema } = fields;
    if (!isAbsolute(cwd)) throw new CodedError("invalid", '"cwd" must be an absolute path.');
    const hasPrompt = Boolean(message.trim() || images?.length || attachments?.length);
    if (schema && !hasPrompt) throw new CodedError("invalid", '"schema" is for a prompt, so it needs a "message".');
    const { list } = this.#around;
    const id = key ? idFor(key) : crypto.randomUUID();
    const earlier = key && (list.index.openRun(id)?.file ?? list.store.pathFor(realPath(cwd), id));
    const job = resume
      ? this.of(list.fileOf(resume, cwd))
      : this.#use(id, earlier && statIfExists(earlier) ? earlier : undefined);
    const beginning = { cwd, flags: flagsOf(fields), schedule, env: env ?? this.#around.env, pickUp };
    return job.begin(beginning, key, async (conversation) => {
      const context = { conversation, key, signal: AbortSignal.any([]), release() {} };
      if (hasPrompt)
        await promptHandlers.prompt({ message, images, attachments, literal, schema, queue: "follow_up" }, context);
    });
  }

  leave(peer: Peer, used: Iterable<string>): void {
    for (const id of used) this.#inUse.get(id)?.leave(peer);
  }

  async suspendAll(giveUp: AbortSignal): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#inUse.values().map((job) => job.suspend(giveUp)));
  }

  #use(id: string, file: string | undefined): Job {
    if (this.#isClosed) throw new CodedError("aborted", STOPPING);
    const job: Job =
      this.#inUse.get(id) ??
      new Job(id, file, this.#around, () => void (this.#inUse.get(id) === job && this.#inUse.delete(id)));
    this.#inUse.set(id, job);
    return job;
  }
}
