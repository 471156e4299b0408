import pLimit from "p-limit";
import { stateOf } from "../agent/session-state.ts";
import { CodedError, STOPPING } from "../protocol/errors.ts";
import type { NumberedEvent } from "../protocol/events.ts";
import { isUnfinished } from "../protocol/jobs.ts";
import type { Command, Response } from "../protocol/messages.ts";
import type { State } from "../protocol/shapes.ts";
import { expectAnswer } from "../runtime/answer-schema.ts";
import type { Conversation } from "../runtime/conversation.ts";
import { haltBetweenCalls } from "../runtime/suspending.ts";
import { type JobFile, jobFileIfWhole, readJobFile, updateJobFile, writeJobFile } from "../session/jobs/job-file.ts";
import { hasWorkLeft, lastEnd } from "../session/jobs/progress.ts";
import { SessionLog } from "../session/log.ts";
import { hasWriter } from "../session/log-file.ts";
import { writeName } from "../session/names.ts";
import { lastSchema } from "../session/run-record.ts";
import { sessionFolder } from "../session/store.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { redact } from "../system/text.ts";
import { JOB_VARIABLE } from "./environments.ts";
import type { LoadedJob } from "./loaded-job.ts";
import { withinSize } from "./snapshot-size.ts";
import { stopUnloaded } from "./stopping.ts";
import type { Peer, Surroundings } from "./surroundings.ts";

const REST_BEFORE_UNLOADING_MS = 1000;
/** A job that has no prompt yet has no file to be loaded from. */
const EMPTY_JOB_KEPT_MS = 600_000;
const STARTS_WORK = /^(?:prompt|steer|follow_up|run_command|run_shell|compact)$/;
/** The log has what they came to. Given again, they would undo later changes, or need a file that has gone. */
const ONLY_AT_THE_START = /^--(?:name|worktree|base|model|thinking|(?:append-)?system-prompt)(?:=|$)/;

const SHOWS_IN_THE_LIST = /^(?:agent_start|agent_settled|message_end|retry|\w+_request|\w+_resolved)$/;
const MOVES_THE_BRANCH = /^(?:rewind|tree)$/;

/** How a job begins, or is taken over with new flags. */
export interface Beginning extends Pick<JobFile, "cwd" | "flags" | "schedule"> {
  env: Env;
  /** Goes on exactly where its last process ended. */
  pickUp?: boolean;
}

/** One conversation of the server. It is in memory only while it works or is watched; its log holds all the rest. */
export class Job {
  readonly id: string;
  readonly #around: Surroundings;
  readonly #onGone: () => void;
  readonly #inTurn = pLimit(1);
  readonly #subscribers = new Set<Peer>();
  #file: string | undefined;
  #loaded: LoadedJob | undefined;
  #unloading: Timer | undefined;
  #isClosed = false;
  /** Is told when it has got further, and so is not what brings the server down. */
  onProgress: (() => void) | undefined;

  /** Without a file, it is a new one. `onGone` is called when there is nothing of it to keep. */
  constructor(id: string, file: string | undefined, around: Surroundings, onGone: () => void) {
    this.id = id;
    this.#file = file;
    this.#around = around;
    this.#onGone = onGone;
  }

  get isLoaded(): boolean {
    return this.#loaded !== undefined;
  }

  /** Undefined unless it is in memory. */
  get session(): Conversation["openSession"] {
    return this.#loaded?.conversation.session;
  }

  /** Starts it or takes it over, and sends its first prompt. A key that it has seen before only gives the state. */
  begin(
    beginning: Beginning,
    key: string | undefined,
    prompt?: (conversation: Conversation) => unknown,
  ): Promise<State & { warnings: string[] }> {
    return this.#exclusively(async () => {
      const seen =
        this.#loaded?.conversation.session.wasSent(key) ??
        (key !== undefined && this.#read()?.state.standing.sent?.includes(key));
      if (!seen) {
        if (this.#loaded ? this.#loaded.conversation.session.run : !beginning.pickUp && this.#isTaken())
          throw new CodedError("busy", `The job is at work. Use: ama jobs send ${this.id} TEXT`);
        if (this.#loaded) await this.#unload();
      }
      const { conversation } = this.#loaded ?? (await (seen ? this.#reload(beginning.env) : this.#load(beginning)));
      const warnings = conversation.feed.view.items.flatMap((item) =>
        item.kind === "notice" && item.level !== "info" ? item.message : [],
      );
      if (!seen) this.#keepEnvironment();
      if (!seen) await prompt?.(conversation);
      return { ...stateOf(conversation.session), warnings };
    });
  }

  /** Carries out a client's command. The response goes straight to the client. */
  handle(peer: Peer, command: Command): Promise<void> {
    return this.#exclusively(async () => {
      const startsWork = STARTS_WORK.test(command.type);
      if (startsWork || command.type.endsWith("_response")) this.#attended();
      const { conversation: old, env } = this.#loaded ?? {};
      // The next run gets today's rules and keys and, after a finished one, the environment of whoever starts it.
      // An open terminal is worth more than that environment, though not more than the rules.
      const isFinished = !old?.session.run && !this.#loaded?.hasTerminals;
      const isOthers = startsWork && isFinished && peer.env && !Bun.deepEquals(peer.env, env);
      const mayRenew =
        (startsWork || command.type === "permission_response") && this.#loaded?.isAtRest && old?.session.log.file;
      if (mayRenew && (isOthers || this.#loaded?.settingsAreStale)) await this.#unload();
      const loaded = this.#loaded ?? (await this.#reload(peer.env));
      const { feed, session } = loaded.conversation;
      if (startsWork) this.#keepEnvironment();
      const reply = (data: object): void =>
        peer.send({ id: command.id ?? null, type: "response", command: command.type, success: true, data } as Response);
      if (command.type === "subscribe") {
        const snapshot = feed.snapshot();
        const missed = command.after === undefined ? undefined : loaded.recent.after(command.after, snapshot.seq);
        for (const event of missed ?? [withinSize(snapshot)]) peer.send(event);
        this.#subscribers.add(peer);
        reply({});
      } else if (command.type === "open") reply(stateOf(session));
      else void loaded.connectionOf(peer, () => this.#review()).accept(command);
    });
  }

  /** Goes on with it: as it was, if it is unfinished, and otherwise with a prompt to try again. */
  resume(env: Env | undefined): Promise<State> {
    return this.#exclusively(async () => {
      if (this.#loaded?.isAtRest && !this.#loaded.conversation.session.run) await this.#unload();
      const log = this.#loaded ? undefined : this.#read();
      const hasWork = !log || hasWorkLeft(log);
      if (log && !hasWork && lastEnd(log)?.stopReason === "completed" && !lastEnd(log)?.unanswered)
        throw new Error(`The job is done. To give it more to do, use: ama jobs send ${this.id} TEXT`);
      if (log?.file) {
        updateJobFile(log.file, { held: undefined, attempts: undefined });
        if (hasWork && !this.#around.environments.get(this.id))
          this.#around.environments.keep(this.id, env ?? this.#around.env, log.file);
      }
      const { session } = (this.#loaded ?? (await this.#reload(env))).conversation;
      this.#keepEnvironment();
      const schema = hasWork ? undefined : lastSchema(session.log);
      if (schema) await expectAnswer(session, schema);
      if (!hasWork) session.send("Go on with the task.", "steer");
      await session.acknowledged();
      return stateOf(session);
    });
  }

  /** After the server has started. */
  recover(): Promise<void> {
    return this.#exclusively(async () => void (this.#loaded ?? (await this.#reload(undefined))));
  }

  /** Ends its run and drops its queue, whether or not it is in memory. With an error, it has failed. */
  stop(error?: string): Promise<void> {
    return this.#exclusively(async () => {
      const session = this.#loaded?.conversation.session;
      session?.inbox.clear();
      await session?.abort();
      if (!this.#subscribers.size) await this.#unload();
      if (this.#loaded || !this.#file) return;
      await stopUnloaded(this.#file, this.#around, error);
      this.#settled();
    });
  }

  rename(name: string): Promise<void> {
    return this.#exclusively(async () => {
      const log = this.session?.log ?? this.#read();
      log?.rename(name);
      if (!this.#loaded && log?.file) writeName(sessionFolder(log.file), log.name);
      this.#loaded?.conversation.feed.refresh();
    });
  }

  /** Gives a sentence for each thing that stays. Whoever watches it is told. */
  remove(): Promise<string[]> {
    return this.#exclusively(async () => {
      const { list, env } = this.#around;
      const file = this.#file ?? "";
      const job = list.read(file);
      if (isUnfinished(job) && job.state !== "interrupted")
        throw new CodedError("busy", `The job is ${job.state}. Stop it first.`);
      this.#loaded?.conversation.warn("This job is being deleted.");
      this.#subscribers.clear();
      await this.#unload();
      if (hasWriter(file)) throw new CodedError("busy", "The session is open in a terminal. Close that first.");
      if (isUnfinished(job)) await stopUnloaded(file, this.#around);
      return (await import("./removal.ts")).removeJobFiles(list.store, file, env);
    });
  }

  /** It waits its turn, or it could overtake the `subscribe` that it is meant to end. */
  unsubscribe(peer: Peer): Promise<void> {
    return this.#exclusively(async () => void this.#subscribers.delete(peer));
  }

  leave(peer: Peer): void {
    void this.#exclusively(async () => {
      this.#subscribers.delete(peer);
      void this.#loaded?.release(peer).then(() => this.#review());
    }).catch(() => {});
  }

  /** For the server's end: lets running calls finish until `giveUp`, and leaves the rest to be picked up. */
  async suspend(giveUp: AbortSignal): Promise<void> {
    this.#isClosed = true;
    await this.#inTurn(async () => {
      const session = this.#loaded?.conversation.session;
      if (session) await haltBetweenCalls(session, giveUp);
      if (session) this.#progressed();
      await this.#unload();
    });
  }

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.#isClosed) return Promise.reject(new CodedError("aborted", STOPPING));
    clearTimeout(this.#unloading);
    return this.#inTurn(() => (this.#isClosed ? Promise.reject(new CodedError("aborted", STOPPING)) : work())).finally(
      () => setImmediate(() => this.#review()),
    );
  }

  #read(): SessionLog | undefined {
    return this.#file && statIfExists(this.#file)?.size ? SessionLog.open(this.#file, { readOnly: true }) : undefined;
  }

  /** Whether, though not in memory, it waits for an answer or is another machine's to go on with. */
  #isTaken(): boolean {
    const job = this.#file && statIfExists(this.#file)?.size ? this.#around.list.read(this.#file) : undefined;
    if (!job?.host || !isUnfinished(job)) return false;
    return job.state === "waiting" || job.host !== this.#around.places.host;
  }

  /** An unfinished job goes on only with the environment that it began with. */
  async #reload(callersEnv: Env | undefined): Promise<LoadedJob> {
    const { environments, list, places } = this.#around;
    const log = this.#read();
    if (!log?.file) throw new AmaError(EXIT.session, `There is no job ${this.id}. See: ama jobs --all`);
    const own = readJobFile(log.file);
    const hasWork = hasWorkLeft(log);
    if (hasWork && own && own.host !== places.host) throw new Error(`The job belongs to the server on ${own.host}.`);
    if (hasWriter(log.file))
      throw new AmaError(EXIT.session, "The session is open in a terminal. Type /detach there, or close it.");
    const env = hasWork ? environments.get(this.id) : (callersEnv ?? this.#around.env);
    if (!env || (hasWork && own?.held))
      throw new Error(`The job is interrupted. To go on with it, use: ama jobs resume ${this.id}`);
    const flags = own?.flags ?? list.index.openRun(this.id)?.flags ?? [];
    const pickUp = hasWork || own !== undefined;
    return this.#load(
      {
        cwd: own?.cwd ?? log.header.cwd,
        flags: flags.filter((flag) => !ONLY_AT_THE_START.test(flag)),
        schedule: own?.schedule,
        env,
        pickUp,
      },
      log,
    );
  }

  async #load({ cwd, flags, schedule, env, pickUp }: Beginning, readBefore?: SessionLog): Promise<LoadedJob> {
    const { engine, places, environments } = this.#around;
    if (!statIfExists(cwd)?.isDirectory()) throw new AmaError(EXIT.usage, `${cwd} is not a folder.`);
    const settings = await this.#around.loadSettings(cwd, { ...env, [JOB_VARIABLE]: this.id }, flags);
    // A server with no job in memory does without all of this code.
    const [{ Conversation }, { LoadedJob }, features] = await Promise.all([
      import("../runtime/conversation.ts"),
      import("./loaded-job.ts"),
      this.#around.loadFeatures(),
    ]);
    const conversation = new Conversation({
      engine,
      features,
      settings,
      frontEnd: "job",
      attendance: "wait",
      durable: true,
      isWatched: () => this.#subscribers.size > 0,
    });
    const loaded = new LoadedJob(conversation, env);
    const early: string[] = [];
    let hasBegun = false;
    conversation.feed.snapshot();
    conversation.subscribe((event) => {
      hasBegun ||= event.type === "snapshot";
      if (hasBegun) this.#hear(loaded, event);
      else if (event.type === "notification") early.push(event.message);
    });
    const record = (): void => {
      const { log, model, services } = conversation.session;
      if (!log.path) throw new AmaError(EXIT.session, "A job has to be saved, and there is no folder for that.");
      const keyFrom = settings.credentials.sourceOf(model.provider)?.from;
      const kept = flags.map((flag) => redact(flag, services.secrets));
      const before = jobFileIfWhole(log.path);
      const now = { ...before, host: places.host, cwd, flags: kept, keyFrom, schedule, held: undefined };
      if (!Bun.deepEquals(before, now)) writeJobFile(log.path, now);
      if (hasWorkLeft(log)) environments.keep(this.id, env, log.path);
      this.#file = log.path;
    };
    try {
      const how = { pickUp, beforeWork: record };
      if (this.#file && statIfExists(this.#file)?.size)
        await conversation.open({ resume: this.#file, readBefore, ...how });
      else await conversation.adopt(conversation.newLog({ id: this.id }), "new", { beforeWork: record });
    } catch (error) {
      await conversation.suspend();
      throw error;
    }
    for (const message of early) conversation.warn(message);
    this.#loaded = loaded;
    await loaded.askedAgain();
    return loaded;
  }

  async #unload(): Promise<void> {
    const loaded = this.#loaded;
    this.#dropEnvironmentIfDone();
    this.#loaded = undefined;
    await loaded?.conversation.suspend();
  }

  #hear(loaded: LoadedJob, event: NumberedEvent): void {
    loaded.recent.add(event);
    for (const peer of this.#subscribers) peer.send(event.type === "snapshot" ? withinSize(event) : event);
    const { session, feed } = loaded.conversation;
    if (SHOWS_IN_THE_LIST.test(event.type)) this.#around.changes.announce();
    if (event.type === "context_rewrite" && MOVES_THE_BRANCH.test(event.cause)) feed.redraw();
    if (event.type === "agent_start") {
      try {
        this.#around.environments.keep(this.id, loaded.env, this.#file);
      } catch (error) {
        session.warn(`This job will not go on by itself after a restart: ${messageOf(error)}`);
      }
    } else if (event.type === "message_end" || event.type === "retry") this.#progressed();
    else if (event.type === "permission_request" || event.type === "question_request") {
      this.#progressed();
      this.#tell();
    } else if (event.type === "agent_settled") {
      // It may be about to go on with its queue.
      queueMicrotask(() => void (session.run || this.#settled()));
    } else if (event.type !== "task_update" && event.type !== "question_resolved") return;
    this.#review();
  }

  #settled(): void {
    this.#progressed();
    if (!this.#loaded?.unsaved) this.#tell();
    else this.#exclusively(() => this.#setAside()).catch((error: unknown) => this.#around.report(messageOf(error)));
  }

  /** Its end could not be logged, so it would look as if it were at work for as long as it is held here. */
  async #setAside(): Promise<void> {
    const [file, held] = [this.#file, this.#loaded?.unsaved];
    if (!file || this.#loaded?.conversation.session.run) return;
    if (!held) return this.#tell();
    await this.#unload();
    this.#safely(() => updateJobFile(file, { held }));
    this.#around.onNews(file, { ...this.#around.list.read(file), error: held }, false);
  }

  /** Before any work is logged, and on the disk: it is also how the next server knows to look at this job. */
  #keepEnvironment(): void {
    if (this.#loaded) this.#around.environments.keep(this.id, this.#loaded.env, this.#file);
  }

  #dropEnvironmentIfDone(): void {
    const session = this.#loaded?.conversation.session;
    if (session && !session.run && !hasWorkLeft(session.log) && !this.#loaded?.unsaved)
      this.#safely(() => this.#around.environments.drop(this.id));
  }

  #tell(): void {
    const file = this.#file;
    if (file) this.#safely(() => this.#around.onNews(file, this.#around.list.read(file), this.#subscribers.size > 0));
  }

  #attended(): void {
    if (this.#file) this.#around.onAttention(this.#file);
  }

  #progressed(): void {
    const { onProgress } = this;
    this.onProgress = undefined;
    if (onProgress) this.#safely(onProgress);
  }

  #safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#around.report(`Job ${this.id}: ${messageOf(error)}`);
    }
  }

  /** Puts it away when it has been at rest, and unwatched, for a moment. */
  #review(): void {
    clearTimeout(this.#unloading);
    if (this.#isClosed || this.#inTurn.activeCount + this.#inTurn.pendingCount) return;
    if (this.#loaded?.isAtRest) this.#dropEnvironmentIfDone();
    if (this.#subscribers.size) return;
    if (!this.#loaded) return void this.#onGone();
    const unload = async (): Promise<void> => {
      if (!this.#subscribers.size && this.#loaded?.isAtRest) await this.#unload();
    };
    this.#unloading = setTimeout(
      () =>
        void (
          this.#loaded?.isAtRest &&
          this.#exclusively(unload).catch((error: unknown) => this.#around.report(messageOf(error)))
        ),
      this.#loaded.conversation.session.log.file ? REST_BEFORE_UNLOADING_MS : EMPTY_JOB_KEPT_MS,
    );
  }
}
