import { type Fields, isServerCommand, type ServerCommand } from "../protocol/commands.ts";
import { CodedError } from "../protocol/errors.ts";
import { failureOf } from "../protocol/failure.ts";
import type { Command, ProtocolMessage, Response } from "../protocol/messages.ts";
import { readCommand, readLine, Unreadable } from "../protocol/reading.ts";
import type { Data } from "../protocol/responses.ts";
import { idOfLog } from "../session/jobs/job-index.ts";
import type { Env } from "../system/paths.ts";
import { handedOn } from "./environments.ts";
import { FROM_INSIDE, isInsideJob } from "./inside-job.ts";
import { checkedId, type Jobs } from "./jobs.ts";
import type { Panels } from "./panels.ts";
import type { Scheduler } from "./schedules/scheduler.ts";
import type { Schedules } from "./schedules/schedules.ts";
import type { Peer, Surroundings } from "./surroundings.ts";

const MAX_UNANSWERED = 1000;
const ONLY_LOOKS = /^(?:get_\w+|subscribe|unsubscribe|open|settle|cancel|identify)$/;

export interface ServerParts {
  around: Surroundings;
  jobs: Jobs;
  scheduler: Scheduler;
  panels(): Promise<Panels>;
  describe(): Data<"get_server">;
  openPage(listen: string | undefined): Promise<Data<"open_page">>;
}

type ServerHandlers = {
  [T in ServerCommand]: (fields: Fields<T>, key: string | undefined) => Data<T> | Promise<Data<T>>;
};

/** One client of the server. Its commands go to the server itself, or to the job that they name. */
export class ServerPeer implements Peer {
  env: Env | undefined;
  readonly #parts: ServerParts;
  readonly #deliver: (message: ProtocolMessage) => void;
  readonly #used = new Set<string>();
  readonly #presence = new AbortController();
  #isInsideJob = false;
  #unanswered = 0;

  readonly #handlers: ServerHandlers = {
    identify: ({ env, pid }) => {
      this.#isInsideJob ||= isInsideJob(env, pid, process.pid);
      this.env = handedOn(env);
      return {};
    },
    get_jobs: ({ all, changedFrom }) => {
      const { list, changes } = this.#parts.around;
      return changes.next(() => ({ jobs: list.list(all) }), changedFrom, this.#presence.signal);
    },
    get_panels: async (fields) => (await this.#parts.panels()).list(fields, this.#presence.signal),
    get_panel: async (fields) => (await this.#parts.panels()).show(fields, this.#presence.signal),
    set_panel: async (fields) => (await this.#parts.panels()).arrange(fields),
    call_panel_tool: async (fields) => (await this.#parts.panels()).call(fields),
    stop_panel_task: async (fields) => (await this.#parts.panels()).stop(fields),
    report_card_error: async (fields) => (await this.#parts.panels()).reportError(fields),
    get_job: ({ sessionId }) => {
      const { list } = this.#parts.around;
      const file =
        list.index.openRun(checkedId(sessionId))?.file ??
        list.store.files().find((each) => idOfLog(each) === sessionId);
      return { job: file === undefined ? undefined : list.readable(file) };
    },
    get_matches: async ({ query }) =>
      (await import("./queries/matches.ts")).matchesFor(this.#parts.around.list, query, this.#presence.signal),
    get_history: async ({ sessionId, ...part }) => {
      const file = this.#parts.around.list.fileOf(checkedId(sessionId), "/");
      return (await import("./queries/history.ts")).historyOf(file, this.#parts.jobs.sessionOf(file), part);
    },
    get_folder: async ({ path }) =>
      (await import("./queries/folder.ts")).folderAt(path, this.env ?? this.#parts.around.env, this.#parts.around),
    get_spending: async ({ days }) => (await import("./queries/spending.ts")).spendingOver(days, this.#parts.around),
    get_server: () => this.#parts.describe(),
    start: (fields, key) => this.#parts.jobs.start(fields, this.env, key),
    unsubscribe: async ({ sessionId }) => {
      await this.#parts.jobs.get(sessionId).unsubscribe(this);
      return {};
    },
    resume_job: ({ sessionId }) => this.#parts.jobs.get(sessionId).resume(this.env),
    stop_job: async ({ sessionId }) => {
      const { jobs, around } = this.#parts;
      await jobs.get(sessionId).stop();
      return { job: around.list.read(around.list.fileOf(sessionId, "/")) };
    },
    rename_job: async ({ sessionId, name }) => {
      await this.#parts.jobs.get(sessionId).rename(name);
      return {};
    },
    remove_job: async ({ sessionId }) => ({ kept: await this.#parts.jobs.get(sessionId).remove() }),
    open_page: async ({ listen }) => {
      const page = await this.#parts.openPage(listen);
      if (this.env) this.#parts.around.env = this.env;
      return page;
    },
    get_schedules: async () => ({ schedules: (await this.#schedules()).list(this.#parts.around.report) }),
    add_schedule: async (fields, key) => {
      const { around, scheduler } = this.#parts;
      const added = await (await this.#schedules()).addFor(fields, this.env ?? around.env, around.loadSettings, key);
      await scheduler.look();
      return added;
    },
    set_schedule: async ({ scheduleId, paused }) => {
      await (await this.#schedules()).setPaused(scheduleId, paused);
      return this.#handlers.reload_schedules({}, undefined);
    },
    remove_schedule: async ({ scheduleId }) => {
      await (await this.#schedules()).remove(scheduleId);
      return this.#handlers.reload_schedules({}, undefined);
    },
    reload_schedules: async () => {
      await this.#parts.scheduler.look();
      return {};
    },
    run_schedule: async ({ scheduleId }, key) => ({ sessionId: await this.#parts.scheduler.runNow(scheduleId, key) }),
  };

  constructor(parts: ServerParts, deliver: (message: ProtocolMessage) => void) {
    this.#parts = parts;
    this.#deliver = deliver;
  }

  send(message: ProtocolMessage): void {
    if (message.type === "response") this.#unanswered--;
    this.#deliver(message);
  }

  take(text: string): void {
    const command = readCommand(readLine(text));
    this.#unanswered++;
    this.#carryOut(command).catch((error: unknown) => this.send(failureOf(command, error)));
  }

  leave(): void {
    this.#presence.abort();
    this.#parts.jobs.leave(this, this.#used);
  }

  async #schedules(): Promise<Schedules> {
    const { places, list } = this.#parts.around;
    return new (await import("./schedules/schedules.ts")).Schedules(places, list);
  }

  async #carryOut(command: Command | Unreadable): Promise<void> {
    if (command instanceof Unreadable) throw new CodedError(command.code, command.error);
    if (this.#unanswered > MAX_UNANSWERED)
      throw new CodedError("busy", `${MAX_UNANSWERED} commands are waiting already.`);
    const { id = null, key, type, ...fields } = command;
    if (this.#isInsideJob && !ONLY_LOOKS.test(type)) throw new Error(FROM_INSIDE);
    if (type === "set_attendance") throw new CodedError("invalid", "In the server, requests always wait.");
    if (isServerCommand(type)) {
      const data = await this.#handlers[type](fields as never, key);
      if (!ONLY_LOOKS.test(type)) this.#parts.around.changes.announce();
      return this.send({ id, type: "response", command: type, success: true, data } as Response);
    }
    const job = this.#parts.jobs.get(command.sessionId);
    this.#used.add(job.id);
    await job.handle(this, { ...command, sessionId: job.id });
  }
}
