import { type Fields, isServerCommand, type ServerCommand } from "../protocol/commands.ts";
import { CodedError } from "../protocol/errors.ts";
import { failureOf } from "../protocol/failure.ts";
import type { Command, ProtocolMessage, Response } from "../protocol/messages.ts";
import { readCommand, readLine, Unreadable } from "../protocol/reading.ts";
import type { Data } from "../protocol/responses.ts";
import type { Env } from "../system/paths.ts";
import { handedOn } from "./environments.ts";
import { FROM_INSIDE, isInsideJob } from "./inside-job.ts";
import type { Jobs } from "./jobs.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Peer, Surroundings } from "./surroundings.ts";

const MAX_UNANSWERED = 1000;
const ONLY_LOOKS = /^(?:get_\w+|subscribe|unsubscribe|open|settle|cancel|identify)$/;

export interface ServerParts {
  around: Surroundings;
  jobs: Jobs;
  scheduler: Scheduler;
  describe(): Data<"get_server">;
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
  #isInsideJob = false;
  #unanswered = 0;

  readonly #handlers: ServerHandlers = {
    identify: ({ env, pid }) => {
      this.#isInsideJob ||= isInsideJob(env, pid, process.pid);
      this.env = handedOn(env);
      return {};
    },
    get_jobs: ({ all }) => ({ jobs: this.#parts.around.list.list(all) }),
    get_server: () => this.#parts.describe(),
    start: (fields, key) => this.#parts.jobs.start(fields, this.env, key),
    unsubscribe: ({ sessionId }) => {
      this.#parts.jobs.get(sessionId).unsubscribe(this);
      return {};
    },
    resume_job: ({ sessionId }) => this.#parts.jobs.get(sessionId).resume(this.env),
    stop_job: async ({ sessionId }) => {
      const { jobs, around } = this.#parts;
      await jobs.get(sessionId).stop();
      return { job: around.list.read(around.list.fileOf(sessionId, "/")) };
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
    this.#parts.jobs.leave(this, this.#used);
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
      return this.send({ id, type: "response", command: type, success: true, data } as Response);
    }
    const job = this.#parts.jobs.get(command.sessionId);
    this.#used.add(job.id);
    await job.handle(this, { ...command, sessionId: job.id });
  }
}
