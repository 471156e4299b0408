import type { JobView } from "../protocol/jobs.ts";
import { type Notice, noticeOf } from "../protocol/notice.ts";
import { jobFileIfWhole, updateJobFile } from "../session/jobs/job-file.ts";
import type { Config } from "../settings/config-schema.ts";
import { pause, within } from "../system/abort.ts";
import { codeOf, messageOf } from "../system/errors.ts";
import { routedFetch } from "../system/network/routing.ts";
import type { Env } from "../system/paths.ts";
import { noticeRequest } from "./notice-text.ts";

const NOTICED_STATES: readonly string[] = ["waiting", "done", "failed", "interrupted"];
/** An open terminal does not prove that anyone is looking. */
const TIME_TO_RESPOND_MS = 30_000;
const RETRY_DELAYS_MS = [1000, 5000, 30_000, 120_000, 600_000];
const REQUEST_TIMEOUT_MS = 15_000;
const MAX_RETRY_AFTER_MS = 600_000;
const MAX_ON_THEIR_WAY = 1000;

type Receiver = NonNullable<Config["notify"]>[number];

/** One that is lost might still arrive another time. */
type Fate = "delivered" | "refused" | "lost";

interface Tracking {
  onLeaving(): void;
  onOver(fates: Fate[]): void;
}

export interface NoticeOptions {
  env: Env;
  receivers(): Promise<Receiver[]>;
  report(message: string): void;
}

/** Tells the user's webhooks of what needs them. No job ever waits for one. */
export class Notices {
  readonly #options: NoticeOptions;
  readonly #delayed = new Map<string, { timer: Timer; send(): void }>();
  readonly #sending = new Set<Promise<void>>();
  readonly #closing = new AbortController();

  constructor(options: NoticeOptions) {
    this.#options = options;
  }

  /** Each thing that happens is told once, and again by the next server only if a receiver has not had it. */
  about(file: string, job: JobView, isWatched: boolean): void {
    this.withdraw(file);
    if (!NOTICED_STATES.includes(job.state)) return;
    const noticed =
      job.state === "waiting" ? job.requests.map(({ requestId }) => requestId).join() : `${job.state} ${job.updatedAt}`;
    if (jobFileIfWhole(file)?.noticed === noticed) return;
    const send = (): void => {
      this.#delayed.delete(file);
      this.send(noticeOf(job), {
        onLeaving: () => updateJobFile(file, { owed: noticed }),
        onOver(fates) {
          if (fates.includes("lost") || jobFileIfWhole(file)?.owed !== noticed) return;
          updateJobFile(file, { owed: undefined, ...(fates.includes("delivered") && { noticed }) });
        },
      });
    };
    if (isWatched) this.#delayed.set(file, { timer: setTimeout(send, TIME_TO_RESPOND_MS), send });
    else send();
  }

  withdraw(file: string): void {
    clearTimeout(this.#delayed.get(file)?.timer);
    this.#delayed.delete(file);
  }

  send(notice: Notice, tracking?: Tracking): void {
    const { receivers, report } = this.#options;
    if (this.#sending.size >= MAX_ON_THEIR_WAY)
      return void report(`A notice was dropped: ${MAX_ON_THEIR_WAY} are on their way already.`);
    const sending = (async () => {
      const wanting = (await receivers()).filter(({ on }) => on?.some((state) => state === notice.state) ?? true);
      if (!wanting.length) return;
      // A full disk is just what the user has to hear of.
      await Promise.try(() => tracking?.onLeaving()).catch(() => {});
      const fates = await Promise.all(wanting.map((receiver) => this.#deliver(receiver, notice)));
      tracking?.onOver(fates);
    })()
      .catch((error: unknown) => report(`A notice was not sent: ${messageOf(error)}`))
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  /** Sends what was being held back, and gives all that is on its way one more try. */
  async close(withinMs: number): Promise<void> {
    for (const { timer, send } of [...this.#delayed.values()]) {
      clearTimeout(timer);
      send();
    }
    this.#closing.abort();
    await within(withinMs, Promise.all(this.#sending));
  }

  async #deliver({ url, format = "json", headers: own }: Receiver, notice: Notice): Promise<Fate> {
    const { env, report } = this.#options;
    const { headers, body } = noticeRequest(notice, format);
    for (const delayMs of [...RETRY_DELAYS_MS, undefined]) {
      const isLastTry = delayMs === undefined || this.#closing.signal.aborted;
      const init = {
        method: "POST",
        headers: { ...headers, ...own },
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      } as const;
      // The error of a request may quote its address, and that is the secret.
      const answer = await routedFetch(env, url, init).catch(
        (error: unknown) => (error instanceof Error && codeOf(error)) || "no answer",
      );
      if (typeof answer !== "string") await answer.body?.cancel();
      if (typeof answer !== "string" && answer.ok) return "delivered";
      const mayPass =
        typeof answer === "string" || answer.status === 429 || answer.status === 408 || answer.status >= 500;
      const why = typeof answer === "string" ? answer : `HTTP ${answer.status}`;
      report(`A notice to ${new URL(url).host} failed (${why})${mayPass && !isLastTry ? ", and is tried again" : ""}.`);
      if (!mayPass) return "refused";
      if (isLastTry) break;
      const asked = typeof answer === "string" ? 0 : Number(answer.headers.get("retry-after")) * 1000;
      await pause(Math.min(MAX_RETRY_AFTER_MS, asked > 0 ? asked : delayMs), this.#closing.signal);
    }
    return "lost";
  }
}
