import { CodedError, STOPPING } from "./errors.ts";
import { failureOf } from "./failure.ts";
import type { Command, Link, ProtocolMessage } from "./messages.ts";

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5000;
const HANDSHAKE_MS = 5000;
const OWN_ID = "link";
/** They get a key, with which they can be sent again. */
const STARTS_WORK = /^(?:prompt|steer|follow_up|start)$/;
const MAY_REPEAT = /^(?:get_\w+|set_\w+|\w+_response|open|settle|subscribe|identify|stop_job)$/;

export const TOKEN_PROTOCOL = "bearer.";

export interface ServerLinkOptions {
  /** `http://…`, `https://…` or, under Bun, the path of the server's socket. A function is asked before every try. */
  address: string | (() => string | undefined);
  token?: string;
  /** The job that commands are for. Without it, the first one that is started or subscribed to. */
  sessionId?: string;
  /** Sent first on every connection. */
  greeting?: Command;
  /** For how long a server that has gone is waited for. By default, without end. The first connection is tried once. */
  retryMs?: number;
  onStatus?(status: "lost" | "back"): void;
}

function socketUrl(address: string): string {
  return /^https?:/i.test(address)
    ? `ws${address.slice(4).replace(/\/$/, "")}/api/rpc`
    : `ws+unix://${address}:/api/rpc`;
}

/** The way to one job in a server. It reconnects by itself, and then misses no event and runs no prompt twice. */
export function serverLink(options: ServerLinkOptions): Link {
  const { address, token, greeting, retryMs = Number.POSITIVE_INFINITY, onStatus } = options;
  const unanswered = new Map<unknown, Command>();
  let { sessionId } = options;
  let socket: WebSocket | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let state: "new" | "open" | "lost" | "closed" = "new";
  let subscription: { after?: number } | undefined;
  let lostAt = 0;
  let deliver: (message: ProtocolMessage) => void;
  let end: (why: string) => void;

  const write = (command: unknown): void => socket?.send(JSON.stringify(command));

  function take(message: ProtocolMessage): void {
    if (message.type === "response") {
      if (!message.success && message.error === STOPPING) return;
      if (message.id === OWN_ID) {
        if (!message.success) stop(message.error);
        return;
      }
      unanswered.delete(message.id);
      if (message.success && message.command === "start") sessionId ??= message.data.sessionId;
      if (message.success && message.command === "subscribe") subscription ??= {};
    } else if (message.type !== "hello") subscription = { after: message.seq };
    deliver(message);
  }

  function stop(why?: string): void {
    state = "closed";
    clearTimeout(timer);
    socket?.close();
    if (why) end(why);
  }

  function retry(delayMs: number): void {
    if (state === "closed") return;
    if (state === "new") return void stop("The server cannot be reached, or has refused the token.");
    if (state === "open") {
      [state, lostAt] = ["lost", Date.now()];
      for (const [id, command] of unanswered) {
        if (command.key || MAY_REPEAT.test(command.type)) continue;
        unanswered.delete(id);
        deliver(
          failureOf(command, new CodedError("aborted", "The server went away, and may or may not have done it.")),
        );
      }
      onStatus?.("lost");
    }
    if (Date.now() - lostAt >= retryMs) stop("The server has gone.");
    else timer = setTimeout(connect, delayMs * (0.5 + Math.random()), Math.min(delayMs * 2, MAX_DELAY_MS));
  }

  function connect(delayMs: number): void {
    const now = typeof address === "string" ? address : address();
    if (!now) return void retry(delayMs);
    const opened = new WebSocket(socketUrl(now), token ? [TOKEN_PROTOCOL + token] : []);
    socket = opened;
    timer = setTimeout(() => opened.close(), HANDSHAKE_MS);
    opened.onopen = () => {
      clearTimeout(timer);
      if (state === "lost") onStatus?.("back");
      state = "open";
      if (greeting) write({ ...greeting, id: OWN_ID });
      if (subscription) write({ id: OWN_ID, type: "subscribe", sessionId, ...subscription });
      for (const command of unanswered.values()) write(command);
    };
    opened.onmessage = ({ data }) => take(JSON.parse(String(data)));
    const lose = (): void => {
      opened.onclose = opened.onerror = null;
      clearTimeout(timer);
      retry(state === "open" ? FIRST_DELAY_MS : delayMs);
    };
    opened.onclose = opened.onerror = lose;
  }

  return {
    send(value) {
      const given = value as Command;
      if (given.type === "subscribe") sessionId ??= given.sessionId;
      // A /command is not logged with its key, and so would run again.
      const isCommand = given.type === "prompt" && !given.literal && /^\s*\//.test(given.message);
      const key =
        STARTS_WORK.test(given.type) && !isCommand
          ? [...crypto.getRandomValues(new Uint32Array(4))].join("-")
          : undefined;
      const command = { sessionId: given.type === "start" ? undefined : sessionId, key, ...given } as Command;
      unanswered.set(command.id ?? Symbol(), command);
      if (state === "open") write(command);
    },
    listen(onMessage, onEnd) {
      [deliver, end] = [onMessage, onEnd];
      queueMicrotask(() => state === "new" && connect(FIRST_DELAY_MS));
    },
    close: async () => stop(),
  };
}
