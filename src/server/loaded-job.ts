import { join } from "node:path";
import type { NumberedEvent } from "../protocol/events.ts";
import { Connection } from "../runtime/connection.ts";
import type { Conversation } from "../runtime/conversation.ts";
import { onlyWaits } from "../runtime/suspending.ts";
import { savedRulesFile } from "../settings/saved-rules.ts";
import type { Settings } from "../settings/settings.ts";
import { within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { namesIn, statIfExists } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { RecentEvents } from "./recent-events.ts";
import type { Peer } from "./surroundings.ts";

const REQUEST_RETURNS_MS = 30_000;

const changedAt = (file: string): number | undefined => statIfExists(file)?.mtimeMs;

/** Changes when a file that settings are read from does, or a folder of skills or agents gets or loses one. */
function stampOf({ cwd, dirs, layers }: Settings): Map<string, number | undefined> {
  const folders = [dirs.config ?? "", join(cwd, ".ama")];
  const files = [
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))),
    ...layers.map(({ file }) => file),
    join(cwd, ".mcp.json"),
  ];
  return new Map(files.map((file) => [file, changedAt(file)]));
}

/** A job while it is in memory: its conversation, and each client's connection to that. */
export class LoadedJob {
  readonly conversation: Conversation;
  readonly env: Env;
  readonly recent = new RecentEvents();
  readonly #connections = new Map<Peer, Connection>();
  readonly #stamp: ReturnType<typeof stampOf>;

  constructor(conversation: Conversation, env: Env) {
    this.conversation = conversation;
    this.env = env;
    this.#stamp = stampOf(conversation.settings);
    this.#overlookOwnRules();
  }

  get settingsAreStale(): boolean {
    return !Bun.deepEquals(stampOf(this.conversation.settings), this.#stamp);
  }

  get hasTerminals(): boolean {
    return this.conversation.tasks().some(({ view }) => view.state === "running" && view.kind === "terminal");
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

  /** Whether it could be put away now, and loaded again with nothing lost but the terminals of a finished run. */
  get isAtRest(): boolean {
    const { session } = this.conversation;
    // A module's task needs only the job that started it, which is told of a stop.
    const hasTasks = this.conversation
      .tasks()
      .filter(({ view }) => view.state === "running" && (view.kind !== "terminal" || session.run))
      .some(({ view }) => view.kind !== "module" || view.owner === session.id);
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

  /** A rule that it has saved itself holds already, and is no reason to load it again. */
  #overlookOwnRules(): void {
    const file = savedRulesFile(this.conversation.settings.dirs);
    if (!file) return;
    let isSaving = false;
    this.conversation.subscribe((event) => {
      if (event.type === "tool_approval_resolved")
        isSaving = event.decision === "always" && changedAt(file) === this.#stamp.get(file);
      else if (event.type === "tool_execution_end" && isSaving) {
        this.#stamp.set(file, changedAt(file));
        isSaving = false;
      }
    });
  }
}
