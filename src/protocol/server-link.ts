import { CodedError, STOPPING } from "./errors.ts";
import { failureOf } from "./failure.ts";
import type { Command, Link, ProtocolMessage } from "./messages.ts";

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5000;
const HANDSHAKE_MS = 5000;
const OWN_ID = "link";
const BEAT_ID = "link-beat";
/** They get a key, with which they can be sent again. */
const STARTS_WORK = /^(?:prompt|steer|follow_up|start|add_schedule)$/;
const MAY_REPEAT = /^(?:get_\w+|set_\w+|\w+_response|open|settle|subscribe|identify|stop_job|rename_job)$/;

export const TOKEN_PROTOCOL = "bearer.";

export interface ServerLinkOptions {
  /** `http://…`, `https://…` or, under Bun, the path of the server's socket. A function is asked before every try. */
  address: string | (() => string | undefined);
  token?: string;
  /** The job that commands are for. Without it, the first one that is started or subscribed to. */
  sessionId?: string;
  /** Sent first on every connection. */
  greeting?: Command;
  /** For how long a server that has gone is waited for. By default, without end. */
  retryMs?: number;
  /** The first connection is tried once, unless this is set. */
  retriesFirst?: boolean;
  /** A server that is silent for this long is asked for a sign of life, and counts as gone if it gives none as soon. */
  heartbeatMs?: number;
  onStatus?(status: "lost" | "back"): void;
}

/** One client's share of a connection. */
interface Channel {
  sessionId?: string;
  /** The connection is its own, and so are all events. */
  isOnly: boolean;
  subscription?: { after?: number };
  unanswered: Map<unknown, Command>;
  deliver(message: ProtocolMessage): void;
  end(why: string): void;
}

export const uniqueKey = (): string => [...crypto.getRandomValues(new Uint32Array(4))].join("-");

function socketUrl(address: string): string {
  return /^https?:/i.test(address)
    ? `ws${address.slice(4).replace(/\/$/, "")}/api/rpc`
    : `ws+unix://${address}:/api/rpc`;
}

function keyFor(command: Command): string | undefined {
  // A /command is not logged with its key, and so would run again.
  const isCommand = command.type === "prompt" && !command.literal && /^\s*\//.test(command.message);
  return STARTS_WORK.test(command.type) && !isCommand ? uniqueKey() : undefined;
}

/** One socket to a server, for any number of jobs. It reconnects by itself, and then misses no event and runs no prompt twice. */
export class ServerConnection {
  readonly #options: ServerLinkOptions;
  readonly #channels = new Set<Channel>();
  #socket: WebSocket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #state: "new" | "open" | "lost" | "closed" = "new";
  #hasHeard = false;
  #lostAt = 0;

  constructor(options: ServerLinkOptions) {
    this.#options = options;
  }

  /** The way to one job, by its whole id, or to the server itself. With `isOnly`, closing it closes the connection. */
  link(sessionId?: string, isOnly = false): Link {
    const channel: Channel = { sessionId, isOnly, unanswered: new Map(), deliver() {}, end() {} };
    return {
      send: (value) => {
        const given = value as Command;
        if (given.type === "subscribe") channel.sessionId ??= given.sessionId;
        const own = given.type === "start" ? undefined : channel.sessionId;
        const command = { sessionId: own, key: keyFor(given), ...given } as Command;
        channel.unanswered.set(command.id ?? Symbol(), command);
        if (this.#state === "open") this.#write(command);
      },
      listen: (deliver, end) => {
        this.#channels.add(Object.assign(channel, { deliver, end }));
        queueMicrotask(() => this.#state === "new" && !this.#socket && this.#connect(FIRST_DELAY_MS));
      },
      close: async () => {
        if (isOnly) return this.close();
        if (this.#channels.delete(channel) && sessionId && this.#state === "open")
          this.#write({ id: BEAT_ID, type: "unsubscribe", sessionId });
      },
    };
  }

  /** For when the machine has slept or changed its network: tries again now, or makes sure that the socket lives. */
  check(): void {
    if (this.#state === "lost" && !this.#socket) this.#connect(FIRST_DELAY_MS);
    else if (this.#state === "open")
      this.#askForSignOfLife(Math.min(HANDSHAKE_MS, this.#options.heartbeatMs ?? HANDSHAKE_MS));
  }

  close(why?: string): void {
    this.#state = "closed";
    this.#dropSocket();
    if (why) for (const channel of this.#channels) channel.end(why);
  }

  #write(command: unknown): void {
    this.#socket?.send(JSON.stringify(command));
  }

  #after(ms: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }

  #dropSocket(): void {
    clearTimeout(this.#timer);
    if (this.#socket)
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror: null }).close();
    this.#socket = undefined;
  }

  #take(message: ProtocolMessage): void {
    this.#hasHeard = true;
    if (message.type === "response" && (message.id === BEAT_ID || (!message.success && message.error === STOPPING)))
      return;
    for (const channel of this.#channels) {
      if (message.type === "response") {
        if (message.id === OWN_ID + (channel.sessionId ?? "") || message.id === OWN_ID) {
          if (!message.success) this.#end(channel, message.error);
          continue;
        }
        if (!channel.unanswered.delete(message.id) && !channel.isOnly) continue;
        if (message.success && message.command === "start" && channel.isOnly)
          channel.sessionId ??= message.data.sessionId;
        if (message.success && message.command === "subscribe") channel.subscription ??= {};
      } else if (message.type !== "hello") {
        if (!channel.isOnly && message.sessionId !== channel.sessionId) continue;
        channel.subscription = { after: message.seq };
      }
      channel.deliver(message);
    }
  }

  #end(channel: Channel, why: string): void {
    if (channel.isOnly) this.close(why);
    else if (this.#channels.delete(channel)) channel.end(why);
  }

  #askForSignOfLife(withinMs: number): void {
    this.#hasHeard = false;
    this.#write({ id: BEAT_ID, type: "get_server" });
    this.#after(withinMs, () => (this.#hasHeard ? this.#beat() : this.#retry(FIRST_DELAY_MS)));
  }

  #beat(): void {
    const { heartbeatMs } = this.#options;
    this.#hasHeard = false;
    if (heartbeatMs)
      this.#after(heartbeatMs, () => (this.#hasHeard ? this.#beat() : this.#askForSignOfLife(heartbeatMs)));
    else clearTimeout(this.#timer);
  }

  #retry(delayMs: number): void {
    const { retryMs = Number.POSITIVE_INFINITY, retriesFirst, onStatus } = this.#options;
    this.#dropSocket();
    if (this.#state === "new" && !retriesFirst)
      return void this.close("The server cannot be reached, or has refused the token.");
    if (this.#state !== "lost") {
      const wasOpen = this.#state === "open";
      [this.#state, this.#lostAt] = ["lost", Date.now()];
      if (wasOpen) for (const channel of this.#channels) this.#failUnrepeatable(channel);
      onStatus?.("lost");
    }
    if (this.#state !== "lost") return;
    if (Date.now() - this.#lostAt >= retryMs) this.close("The server has gone.");
    else this.#after(delayMs * (0.5 + Math.random()), () => this.#connect(Math.min(delayMs * 2, MAX_DELAY_MS)));
  }

  #failUnrepeatable({ unanswered, deliver }: Channel): void {
    for (const [id, command] of unanswered) {
      if (command.key || MAY_REPEAT.test(command.type)) continue;
      unanswered.delete(id);
      deliver(failureOf(command, new CodedError("aborted", "The server went away, and may or may not have done it.")));
    }
  }

  #connect(delayMs: number): void {
    const { address, token } = this.#options;
    const now = typeof address === "string" ? address : address();
    if (!now) return void this.#retry(delayMs);
    const socket = new WebSocket(socketUrl(now), token ? [TOKEN_PROTOCOL + token] : []);
    const lose = (): void => this.#retry(this.#state === "open" ? FIRST_DELAY_MS : delayMs);
    this.#socket = socket;
    this.#after(HANDSHAKE_MS, lose);
    socket.onopen = () => this.#greet();
    socket.onmessage = ({ data }) => this.#take(JSON.parse(String(data)));
    socket.onclose = socket.onerror = lose;
  }

  #greet(): void {
    const { greeting, onStatus } = this.#options;
    const wasLost = this.#state === "lost";
    this.#state = "open";
    this.#beat();
    if (greeting) this.#write({ ...greeting, id: OWN_ID });
    for (const { sessionId, subscription, unanswered } of this.#channels) {
      if (subscription) this.#write({ id: OWN_ID + (sessionId ?? ""), type: "subscribe", sessionId, ...subscription });
      for (const command of unanswered.values()) this.#write(command);
    }
    if (wasLost) onStatus?.("back");
  }
}

/** The way to one job in a server, on a connection of its own. */
export const serverLink = (options: ServerLinkOptions): Link =>
  new ServerConnection(options).link(options.sessionId, true);
