import { join } from "node:path";
import { untilAborted } from "../../system/abort.ts";
import type { Env } from "../../system/paths.ts";
import { helperCommand } from "../../system/processes/executable.ts";
import { CLOUD_CREDENTIALS_FLAG } from "../../system/processes/helper-flags.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { oneLine } from "../../system/text.ts";
import { ModelError } from "../errors.ts";

const TIMEOUT_MS = 60_000;
const RENEW_BEFORE_MS = 120_000;

interface Expiring {
  /** Epoch milliseconds. */
  expiresAt?: number;
}

export interface AwsCredentials extends Expiring {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface GoogleCredentials extends Expiring {
  headers: Record<string, string>;
  project?: string;
}

/** What a cloud's route is lent by its conversation. */
export interface Account {
  env: Env;
  processes: ProcessRunner;
  /** Has a secret redacted from now on. */
  hide(secret: string): void;
}

/** A cloud's credentials, found by its maker's library and kept until they expire or are refused. */
export class CloudCredentials<T extends Expiring> {
  readonly #cloud: "aws" | "google";
  readonly #account: Account;
  #known: T | undefined;
  #finding: Promise<T> | undefined;

  constructor(cloud: "aws" | "google", account: Account) {
    this.#cloud = cloud;
    this.#account = account;
  }

  /** Makes a request with them and, when it is refused although they were good before, once more with fresh ones. */
  async use(signal: AbortSignal | undefined, request: (credentials: T) => Promise<Response>): Promise<Response> {
    const isGood = (this.#known?.expiresAt ?? Number.POSITIVE_INFINITY) > Date.now() + RENEW_BEFORE_MS;
    const known = isGood ? this.#known : undefined;
    const response = await request(known ?? (await this.#fresh(signal)));
    if (response.status !== 401 && response.status !== 403) return response;
    this.#known = undefined;
    if (!known) return response;
    await response.body?.cancel();
    return request(await this.#fresh(signal));
  }

  async #fresh(signal = new AbortController().signal): Promise<T> {
    this.#finding ??= this.#find().finally(() => {
      this.#finding = undefined;
    });
    const found = await untilAborted(this.#finding, signal);
    if (!found) throw signal.reason;
    return found;
  }

  async #find(): Promise<T> {
    const { env, processes } = this.#account;
    const argv = [...helperCommand(CLOUD_CREDENTIALS_FLAG, join(import.meta.dir, "credentials-child.ts")), this.#cloud];
    // Not in the workspace, where a repository could supply a program that the library runs.
    const { stdout, exitCode, timedOut } = await processes.capture({ argv, cwd: "/", env, timeoutMs: TIMEOUT_MS });
    if (exitCode !== 0) {
      const why = timedOut ? "it took too long." : oneLine(stdout, 500);
      const isOutage = timedOut || /Unable to connect|ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|socket/i.test(stdout);
      const whose = this.#cloud === "aws" ? "AWS" : "Google";
      throw new ModelError(isOutage ? "network" : "auth", `No ${whose} credentials could be had: ${why}`);
    }
    this.#known = JSON.parse(stdout) as T;
    return this.#known;
  }
}
