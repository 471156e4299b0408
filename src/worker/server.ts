// The queue's server: Valkey or Redis.
import { createBunRedisClient, type IRedisClient, Queue } from "bullmq";
import { pause, within } from "../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { redact } from "../system/text.ts";
import { AMA_VERSION } from "../system/version.ts";

export const PREFIX = "ama";
/** A worker takes only the calls of its own version. */
export const QUEUE_NAME = `calls-${AMA_VERSION}`;
/** How long the server keeps what a coordinator has not come back for. */
export const KEPT_SECONDS = 7 * 24 * 3600;

const CONNECT_MS = 5000;
const COMMAND_MS = 10_000;
const RETRY_MS = 250;

export interface Address {
  url: string;
  /** Without its user and password. */
  shown: string;
  secrets: string[];
  /** The certificate of a private authority, as PEM. */
  ca?: string;
}

export function readAddress(given: string, ca?: string): Address {
  const url = URL.parse(given.trim());
  if (
    !url?.hostname ||
    !/^(?:redis|valkey)s?:$/.test(url.protocol) ||
    !/^\/?\d*$/.test(url.pathname) ||
    url.search ||
    url.hash
  ) {
    const form = "redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS";
    throw new AmaError(
      EXIT.usage,
      `The queue's URL must be ${form}. In a password, write / as %2F, ? as %3F and # as %23.`,
    );
  }
  if (ca && !url.protocol.endsWith("ss:") && !url.protocol.endsWith("ys:"))
    throw new AmaError(EXIT.usage, "--queue-ca needs a rediss:// URL.");
  const decoded = new URLSearchParams(`p=${url.password.replace(/[+&]/g, encodeURIComponent)}`).get("p") ?? "";
  const secrets = url.password ? [...new Set([url.password, decoded])] : [];
  return { url: url.href, shown: `${url.protocol}//${url.host}${url.pathname}`, secrets, ca };
}

function adviceFor(problem: string): string {
  if (/WRONGPASS|NOAUTH|authenticat/i.test(problem)) return "Check the user and the password in its URL.";
  if (/NOPERM/.test(problem)) return "Its user needs: ~ama:* &ama:* +@all -@dangerous +info";
  if (/cert|SSL|TLS/i.test(problem)) return "For a private authority, give its certificate with --queue-ca.";
  return "Check its address, that it runs, and that the URL has rediss:// exactly when it speaks TLS.";
}

/** One connection that is made anew after any failure, so that no command waits on a dead one. */
export class QueueServer {
  readonly address: Address;
  /** Is told when the server has gone and when it is back. */
  onStatus: (problem: string | undefined) => void = () => {};
  #client: Promise<Bun.RedisClient> | undefined;
  #isDown = false;

  constructor(address: Address) {
    this.address = address;
  }

  /** Throws unless the server can be used, and will keep what it is given. */
  async check(): Promise<void> {
    const { shown } = this.address;
    const info = await this.send<string>("INFO", ["memory"]).catch((error: unknown) => {
      const problem = messageOf(error).replace(/\.$/, "");
      throw new AmaError(EXIT.config, `The queue at ${shown} cannot be used: ${problem}. ${adviceFor(problem)}`);
    });
    const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? "noeviction";
    if (policy === "noeviction") return;
    const fix = "Set maxmemory-policy to noeviction.";
    throw new AmaError(EXIT.config, `The queue at ${shown} evicts keys (${policy}), and so would lose calls. ${fix}`);
  }

  async send<T = unknown>(command: string, args: (string | number)[], timeoutMs = COMMAND_MS): Promise<T> {
    this.#client ??= this.#connect();
    const client = this.#client;
    try {
      const answer = client.then((each) => each.send(command, args.map(String))).then((value: T) => ({ value }));
      const reply = await within(timeoutMs, answer);
      if (!reply) throw new Error(`no answer in ${timeoutMs / 1000} s`);
      return reply.value;
    } catch (error) {
      if (this.#client === client) this.close();
      throw new Error(redact(messageOf(error), this.address.secrets));
    }
  }

  script<T = unknown>(lua: string, keys: string[], args: (string | number)[] = []): Promise<T> {
    return this.send<T>("EVAL", [lua, keys.length, ...keys, ...args]);
  }

  /** Tries until it works or `signal` is aborted, and then throws. `action` must be harmless to repeat. */
  async persistently<T>(action: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      try {
        const value = await action();
        if (this.#isDown) this.onStatus(undefined);
        this.#isDown = false;
        return value;
      } catch (error) {
        if (error instanceof AmaError) throw error;
        signal.throwIfAborted();
        if (!this.#isDown) this.onStatus(redact(messageOf(error), this.address.secrets));
        this.#isDown = true;
        await pause(RETRY_MS * (1 + Math.random()), signal);
      }
    }
  }

  /** A connection for BullMQ, which keeps it up by itself. */
  forBullMq(): IRedisClient {
    const connection = createBunRedisClient(this.#newClient(true));
    // `persistently` tells of an outage, once.
    connection.on("error", () => {});
    return connection;
  }

  /** Every event in BullMQ's own stream holds a whole result, and nothing here reads them. */
  openQueue(connection: IRedisClient): Queue {
    const queue = new Queue(QUEUE_NAME, { connection, prefix: PREFIX, streams: { events: { maxLen: 1 } } });
    return queue.on("error", () => {});
  }

  close(): void {
    this.#client?.then((client) => client.close()).catch(() => {});
    this.#client = undefined;
  }

  #newClient(autoReconnect: boolean): Bun.RedisClient {
    const { url, ca } = this.address;
    return new Bun.RedisClient(url, { connectionTimeout: CONNECT_MS, autoReconnect, ...(ca && { tls: { ca } }) });
  }

  async #connect(): Promise<Bun.RedisClient> {
    const client = this.#newClient(false);
    await client.connect();
    return client;
  }
}
