import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Transport } from "../model/types.ts";
import { Engine } from "../runtime/engine.ts";
import { JobList } from "../session/jobs/job-list.ts";
import { loadConfigLayers, mergeLayers } from "../settings/config.ts";
import type { Config } from "../settings/config-schema.ts";
import { untilAborted } from "../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { readTextFile } from "../system/files.ts";
import { writeRecord } from "../system/formats/record-file.ts";
import type { Lock } from "../system/lock.ts";
import { tryLock } from "../system/lock.ts";
import { once } from "../system/once.ts";
import type { Env } from "../system/paths.ts";
import { AMA_VERSION } from "../system/version.ts";
import type { ServerParts } from "./dispatch.ts";
import { handedOn, KeptEnvironments } from "./environments.ts";
import { Jobs } from "./jobs.ts";
import { serverLimits } from "./limits.ts";
import { ListChanges } from "./list-changes.ts";
import { type ListenAddress, Listeners, parseListen } from "./listeners.ts";
import { Notices } from "./notices.ts";
import { listensAt, Places } from "./places.ts";
import { recoverJobs } from "./recovery.ts";
import { Scheduler } from "./schedules/scheduler.ts";
import type { SettingsLoader, Surroundings } from "./surroundings.ts";

/** How long the calls that are running when it is told to stop have to finish. */
export const STOP_GRACE_MS = 30_000;
const LAST_NOTICES_MS = 3000;
const LOCK_WAIT_MS = 300;
const PROBLEMS_KEPT = 20;

export interface ServeOptions {
  env: Env;
  listen?: ListenAddress;
  loadSettings: SettingsLoader;
  /** For `ama demo`: the scripted model that answers in place of every provider. */
  demo?: Transport;
  log(line: string): void;
  onReady(server: { url?: string; report(message: string): void }): void;
  stopped: AbortSignal;
}

async function takeLock(places: Places): Promise<Lock> {
  mkdirSync(dirname(places.lock), { recursive: true, mode: 0o700 });
  // A client that looks for the server holds the lock for a moment.
  for (const deadline = Date.now() + LOCK_WAIT_MS; Date.now() < deadline; await Bun.sleep(10)) {
    const lock = tryLock(places.lock);
    if (lock) return lock;
  }
  const other = places.readAddress();
  throw new AmaError(
    EXIT.failed,
    `A server is running for ${places.dirs.data} already${other ? ` (pid ${other.pid} on ${other.host})` : ""}.`,
  );
}

/** `ama serve`: the one engine with many conversations, until it is told to stop. */
export async function serve({ env, listen, loadSettings, demo, log, onReady, stopped }: ServeOptions): Promise<void> {
  const places = new Places(env);
  const lock = await takeLock(places);
  const panelChanges = new ListChanges();
  const keeper = { warn: (message: string) => report(message), onTask: () => panelChanges.announce() };
  const engine = new Engine({ env, transport: demo, keeper });
  const problems: string[] = [];
  const report = (message: string): void => {
    const line = `${new Date().toISOString()} ${engine.withoutSecrets(message)}`;
    if (problems.push(line) > PROBLEMS_KEPT) problems.shift();
    log(line);
  };
  // No project is asked: these are the user's own settings.
  const config = async (): Promise<Config> =>
    mergeLayers((await loadConfigLayers(places.dirs.config, places.dirs)).filter(({ source }) => source !== "project"));
  const notices = new Notices({ env, report, receivers: async () => (await config()).notify ?? [] });
  const limits = serverLimits(places.spend);
  const around: Surroundings = {
    engine,
    env: handedOn(env),
    places,
    list: new JobList(places.dirs.data, report),
    changes: new ListChanges(),
    panelChanges,
    environments: new KeptEnvironments(places.environments),
    loadFeatures: async () => [limits, ...(await import("../runtime/features.ts")).FEATURES],
    async loadSettings(cwd, own, flags) {
      const settings = await loadSettings(cwd, own, flags);
      const token = readTextFile(places.token)?.trim();
      if (token) settings.credentials.secrets.add(token);
      return settings;
    },
    report,
    onNews(file, job, isWatched) {
      notices.about(file, job, isWatched);
      scheduler.hear(job).catch((error: unknown) => report(messageOf(error)));
    },
    onAttention: (file) => notices.withdraw(file),
  };
  const jobs = new Jobs(around);
  const scheduler = new Scheduler(jobs, around, notices);
  const describe: ServerParts["describe"] = () => ({
    pid: process.pid,
    version: AMA_VERSION,
    url: listeners.url,
    loaded: jobs.loaded,
    problems,
    moduleTasks: engine.moduleTasks().map(({ label, workspace }) => ({ label, cwd: workspace })),
    demo: demo && true,
  });
  const announce = (): void => {
    const { socket, url, listen } = listeners;
    writeRecord(places.address, { pid: process.pid, host: places.host, amaVersion: AMA_VERSION, socket, url, listen });
  };
  const publicUrls = (): Promise<string[]> =>
    config().then(
      ({ server }) => server?.publicUrls ?? [],
      () => [],
    );
  const openPage: ServerParts["openPage"] = async (wanted) => {
    if (wanted && !listensAt(listeners.listen, wanted)) listeners.movePort(parseListen(wanted), publicUrls);
    else if (!listeners.url) listeners.openPort(parseListen("0"), publicUrls);
    // A port that was opened to the network for one run is not kept unasked.
    if (wanted || listeners.listen?.startsWith("127.0.0.1:")) writeRecord(places.page, { listen: listeners.listen });
    announce();
    const [publicUrl] = await publicUrls();
    return { url: listeners.url ?? "", publicUrl, code: (await listeners.site()).newCode() };
  };
  /** Open tabs know the port. If it has been taken, the jobs must go on all the same. */
  const reopenPage = (): void => {
    try {
      const last = places.readPageListen();
      if (last) listeners.openPort(parseListen(last), publicUrls);
    } catch (error) {
      report(`The page is not served. ${messageOf(error)} Run: ama web`);
    }
  };
  const panels = once(() => import("./panels.ts").then(({ Panels }) => new Panels(around)));
  const listeners: Listeners = new Listeners({ around, jobs, scheduler, panels, describe, openPage }, announce);
  try {
    await config();
    const former = places.readAddress();
    if (listen) listeners.openPort(listen, publicUrls);
    else reopenPage();
    listeners.openSocket(former?.host === places.host ? former.socket : undefined);
    recoverJobs(jobs, around, stopped).catch((error: unknown) =>
      report(`Jobs could not be recovered: ${messageOf(error)}`),
    );
    announce();
    onReady({ url: listeners.url, report });
    void scheduler.look();
    await untilAborted(new Promise(() => {}), stopped);
    if (!demo) log("The server is stopping. Calls that are running may finish.");
  } finally {
    await Promise.all([scheduler.close(), jobs.suspendAll(AbortSignal.timeout(demo ? 0 : STOP_GRACE_MS))]);
    listeners.close();
    for (const { label, workspace } of engine.moduleTasks())
      report(`A module's task ends with the server: ${label} (${workspace})`);
    await engine.dispose();
    await notices.close(LAST_NOTICES_MS);
    lock.release();
  }
}
