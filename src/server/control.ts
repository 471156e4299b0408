// The server as the command line sees it: finding it, starting it, reaching it and stopping it.

import { closeSync, mkdirSync, openSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { Client } from "../protocol/client.ts";
import type { Link } from "../protocol/messages.ts";
import type { Data } from "../protocol/responses.ts";
import { type ServerLinkOptions, serverLink } from "../protocol/server-link.ts";
import { within } from "../system/abort.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { isLocked } from "../system/lock.ts";
import type { Env } from "../system/paths.ts";
import { amaCommand } from "../system/processes/executable.ts";
import { AMA_VERSION } from "../system/version.ts";
import { handedOn } from "./environments.ts";
import { FROM_INSIDE, isInsideJob } from "./inside-job.ts";
import { Places, type ServerAddress } from "./places.ts";
import { startAsService } from "./service.ts";

const ANSWER_MS = 5000;
const START_MS = 20_000;
/** The server's own time for running calls, and some to end their processes. */
const STOP_MS = 45_000;
const LOOK_EVERY_MS = 10;
const MAX_LOG_BYTES = 4 * 1024 * 1024;

async function holdsWithin(ms: number, condition: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + ms; !(await condition()); await Bun.sleep(LOOK_EVERY_MS))
    if (Date.now() > deadline) return false;
  return true;
}

export class ServerControl {
  readonly places: Places;
  readonly #env: Env;

  constructor(env: Env) {
    this.#env = env;
    this.places = new Places(env);
  }

  get isRunning(): boolean {
    return isLocked(this.places.lock);
  }

  /** A client that brings this process's environment. It is for one job where `sessionId` is given. */
  connect(options: Partial<ServerLinkOptions> = {}): Client {
    return new Client(this.link(options));
  }

  link(options: Partial<ServerLinkOptions>): Link {
    const greeting = { type: "identify", env: handedOn(this.#env), pid: process.pid } as const;
    return serverLink({ address: () => this.places.readAddress()?.socket, greeting, retryMs: START_MS, ...options });
  }

  /** What the server says of itself. Undefined when it does not answer. */
  async ask(withinMs = ANSWER_MS): Promise<Data<"get_server"> | undefined> {
    const client = this.connect({ greeting: undefined, retryMs: 0 });
    return within(
      withinMs,
      client.request("get_server").catch(() => undefined),
    ).finally(() => client.close());
  }

  /**
   * Resolves when a server answers. One is started if none runs, and takes over from one of an older version, unless
   * that would end a module's task.
   */
  async ensure(listen?: string): Promise<Data<"get_server">> {
    let answer: Data<"get_server"> | undefined;
    const answersOrIsGone = async (): Promise<boolean> => {
      answer = this.isRunning && this.#holder()?.host === this.places.host ? await this.ask() : undefined;
      return answer !== undefined || !this.isRunning;
    };
    if (!(await holdsWithin(ANSWER_MS, answersOrIsGone))) {
      const holder = this.#ownHolder();
      throw new Error(
        `The server${holder ? ` (pid ${holder.pid})` : ""} holds ${this.places.lock}, and does not answer. Run: ama serve restart`,
      );
    }
    if (answer && (Bun.semver.order(AMA_VERSION, answer.version) <= 0 || answer.moduleTasks?.length)) return answer;
    const former = answer && this.places.readAddress()?.listen;
    if (answer) await this.stop();
    return this.#start(listen ?? former);
  }

  /** False when none was running. A server that does not end in time is killed. */
  async stop(): Promise<boolean> {
    this.refuseInsideJob();
    let holder: ServerAddress | undefined;
    // One that is just starting has not said who it is yet.
    const isKnownOrGone = (): boolean => {
      holder = this.isRunning ? this.#ownHolder() : undefined;
      return holder !== undefined || !this.isRunning;
    };
    if (!(await holdsWithin(ANSWER_MS, isKnownOrGone)))
      throw new Error(`A process holds ${this.places.lock}, and has not said which it is.`);
    if (!holder) return false;
    const { pid } = holder;
    const patience = (await this.ask(ANSWER_MS / 2)) ? STOP_MS : ANSWER_MS / 2;
    const isGone = (): boolean => !this.isRunning || this.places.readAddress()?.pid !== pid;
    for (const [signal, ms] of [
      ["SIGTERM", patience],
      ["SIGKILL", ANSWER_MS],
    ] as const) {
      await Promise.try(() => isGone() || process.kill(pid, signal)).catch(() => {});
      if (await holdsWithin(ms, isGone)) return true;
    }
    throw new Error(`The server (pid ${pid}) does not end.`);
  }

  refuseInsideJob(): void {
    if (isInsideJob(this.#env, process.pid, this.places.readAddress()?.pid)) throw new Error(FROM_INSIDE);
  }

  #holder(): ServerAddress | undefined {
    const holder = this.places.readAddress();
    if (holder && holder.host !== this.places.host)
      throw new Error(
        `The server for ${this.places.dirs.data} runs on ${holder.host}. Use it there, or set another AMA_DATA_DIR.`,
      );
    return holder;
  }

  /** The address outlives its server, so it counts only while its process does. */
  #ownHolder(): ServerAddress | undefined {
    const holder = this.#holder();
    try {
      return holder && process.kill(holder.pid, 0) ? holder : undefined;
    } catch {
      return undefined;
    }
  }

  async #start(listen: string | undefined): Promise<Data<"get_server">> {
    this.refuseInsideJob();
    let answer: Data<"get_server"> | undefined;
    const answers = async (): Promise<boolean> => {
      answer = this.isRunning ? await this.ask() : undefined;
      return answer !== undefined;
    };
    // Outside the service, nothing would start it again after a crash.
    if (await startAsService(this.places, this.#env, listen)) await holdsWithin(ANSWER_MS, answers);
    if (answer) return answer;
    const { log, dirs } = this.places;
    mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    if ((statIfExists(log)?.size ?? 0) > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
    const output = openSync(log, "a", 0o600);
    const from = statIfExists(log)?.size ?? 0;
    const child = Bun.spawn([...amaCommand(), "serve", ...(listen ? [`--listen=${listen}`] : [])], {
      cwd: "/",
      env: { ...handedOn(this.#env), AMA_CONFIG_DIR: dirs.config, AMA_DATA_DIR: dirs.data },
      detached: true,
      stdio: ["ignore", output, output],
    });
    closeSync(output);
    child.unref();
    await holdsWithin(START_MS, async () => {
      // Two may start one at the same moment, and then either's will do.
      const hasEnded = child.exitCode !== null || child.signalCode !== null;
      answer = hasEnded || this.places.readAddress()?.pid === child.pid ? await this.ask() : undefined;
      return answer !== undefined || (hasEnded && !this.isRunning);
    });
    if (answer) return answer;
    const said = (await Bun.file(log).slice(from).text()).replace(/^ama: /gm, "").trim();
    throw new AmaError(
      child.exitCode || EXIT.failed,
      `The server did not start. ${said || `It could not write why to ${log}. Run "ama serve" to see.`}`,
    );
  }
}
