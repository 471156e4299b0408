// Sets a workflow's run up for the queue, and says how the queue is doing.
import type { Session } from "../agent/session.ts";
import type { Conversation } from "../runtime/conversation.ts";
import { pause } from "../system/abort.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { count } from "../system/text.ts";
import { AMA_VERSION } from "../system/version.ts";
import { Coordinator } from "./coordinator.ts";
import { Origin } from "./origin.ts";
import { livingWorkers, type WorkerEntry } from "./roster.ts";
import type { QueueServer } from "./server.ts";
import { termsOf } from "./terms.ts";

const STATUS_MS = 500;
const ROSTER_MS = 2000;

export interface QueueView {
  line(text: string): void;
  /** It replaces the one before. */
  status(text: string): void;
}

const isOfThisVersion = ({ version }: WorkerEntry): boolean => version === AMA_VERSION;

function otherVersions(workers: WorkerEntry[]): string | undefined {
  const others = workers.filter((worker) => !isOfThisVersion(worker));
  const versions = [...new Set(others.map(({ version }) => version))].join(", ");
  if (!others.length) return undefined;
  return `${count(others.length, "worker")} of version ${versions} cannot take calls from ama ${AMA_VERSION}. Give both sides one version.`;
}

async function report(
  server: QueueServer,
  coordinator: Coordinator,
  session: Session,
  view: QueueView,
  over: AbortSignal,
): Promise<void> {
  let [usable, askedAt]: [WorkerEntry[] | undefined, number] = [undefined, 0];
  for (; !over.aborted; await pause(STATUS_MS, over)) {
    const workers = Date.now() - askedAt < ROSTER_MS ? undefined : await livingWorkers(server).catch(() => undefined);
    if (over.aborted) return;
    if (workers) {
      const [now, mismatch] = [workers.filter(isOfThisVersion), otherVersions(workers)];
      if (mismatch) session.warnOnce(mismatch);
      if (!now.length && usable?.length !== 0)
        view.line(
          `No worker is connected, so the calls wait. Start one with: ama worker --queue ${server.address.shown} --permission-mode MODE`,
        );
      [usable, askedAt] = [now, Date.now()];
    }
    const { waiting, running, done } = coordinator.counts;
    view.status(`Queue: ${count(usable?.length ?? 0, "worker")}; ${waiting} waiting, ${running} running, ${done} done`);
  }
}

/** All that can refuse the run, before anything is journalled. The function returned has its calls go to the queue. */
export async function prepareQueue(
  server: QueueServer,
  { settings, services, isTrusted, warn }: Conversation,
  view: QueueView,
): Promise<(session: Session) => Promise<Coordinator>> {
  await server.check();
  const workers = await livingWorkers(server);
  const mismatch = !workers.some(isOfThisVersion) && otherVersions(workers);
  if (mismatch) throw new AmaError(EXIT.config, mismatch);
  const access = { processes: services.processes, env: services.commandEnv, runsFilters: () => isTrusted() };
  const origin = await Origin.open(access, settings.cwd, services.scratch.path);
  const { snapshot, bundle } = await origin.snapshot(warn);
  return async (session) => {
    const terms = termsOf(settings, session.permissions.mode, origin.repository, warn);
    const coordinator = new Coordinator(server, session, {
      origin,
      bundle,
      common: { version: 1, runId: session.id, snapshot, terms },
    });
    const over = new AbortController();
    await coordinator.start();
    server.onStatus = (problem) =>
      view.line(problem ? `The queue cannot be reached (${problem}). Waiting for it.` : "The queue is back.");
    await session.use({
      name: "the queue",
      attach(api) {
        api.addAgentRunner((call, watch) => coordinator.run(call, watch));
        api.onDetach(() => over.abort());
      },
    });
    void report(server, coordinator, session, view, over.signal);
    return coordinator;
  };
}
