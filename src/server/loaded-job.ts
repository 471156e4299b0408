import { join } from "node:path";
import type { NumberedEvent } from "../protocol/events.ts";
import { Connection } from "../runtime/connection.ts";
import type { Conversation } from "../runtime/conversation.ts";
import { onlyWaits } from "../runtime/suspending.ts";
import type { Settings } from "../settings/settings.ts";
import { within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { namesIn, statIfExists } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { RecentEvents } from "./recent-events.ts";
import type { Peer } from "./surroundings.ts";

const REQUEST_RETURNS_MS = 30_000;

/** Changes when a file that settings are read from does, or a folder of skills or agents gets or loses one. */
function stampOf({ cwd, dirs, layers }: Settings): string {
  const folders = [dirs.config ?? "", join(cwd, ".ama")];
  const files = [
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))),
    ...layers.map(({ file }) => file),
    join(cwd, ".mcp.json"),
  ];
  return files.map((file) => statIfExists(file)?.mtimeMs).join();
}

/** A job while it is in memory: its conversation, and each client's connection to that. */
export class LoadedJob {
  readonly conversation: Conversation;
  readonly env: Env;
  readonly recent = new RecentEvents();
  readonly #connections = new Map<Peer, Connection>();
  readonly #stamp: string;

  constructor(conversation: Conversation, env: Env) {
    this.conversation = conversation;
    this.env = env;
    this.#stamp = stampOf(conversation.settings);
  }

  get settingsAreStale(): boolean {
    return stampOf(this.conversation.settings) !== this.#stamp;
  }

  /** Why the file lacks some of its log, if it does. */
  get unsaved(): string | undefined {
    try {
      this.conversation.session.log.ensureSaved();
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Whether it could be put away now, and loaded again with nothing lost. */
  get isAtRest(): boolean {
    const { session } = this.conversation;
    // A module's task needs only the job that started it, which is told of a stop.
    const hasTasks = this.conversation
      .tasks()
      .some(({ view }) => view.state === "running" && (view.kind !== "module" || view.owner === session.id));
    const canAskAgain = this.conversation.feed.view.requests.every(
      (request) => "kind" in request && request.kind === "plan",
    );
    return (
      !hasTasks &&
      (session.run ? onlyWaits(session) : canAskAgain) &&
      this.#connections.values().every(({ isIdle }) => isIdle)
    );
  }

  /** It gives responses only. Events go to those who have subscribed. */
  connectionOf(peer: Peer, afterEach: () => void): Connection {
    const known = this.#connections.get(peer);
    if (known) return known;
    const connection = new Connection(this.conversation);
    connection.listen((message) => {
      if (message.type !== "response") return;
      peer.send(message);
      afterEach();
    });
    this.#connections.set(peer, connection);
    return connection;
  }

  /** What a client has sent is still carried out: it may only have lost its connection. */
  async release(peer: Peer): Promise<void> {
    const connection = this.#connections.get(peer);
    this.#connections.delete(peer);
    await connection?.leave();
  }

  /** For a job that was waiting when it was put away: resolves once it asks again, or has gone on. */
  async askedAgain(): Promise<void> {
    const { session, feed } = this.conversation;
    const { promise, resolve } = Promise.withResolvers<void>();
    const isSettled = (): boolean =>
      !session.run || !session.log.state.standing.requests || feed.view.requests.length > 0;
    const stopListening = feed.subscribe((_event: NumberedEvent) => void (isSettled() && resolve()));
    if (!isSettled()) await within(REQUEST_RETURNS_MS, promise);
    stopListening();
  }
}
