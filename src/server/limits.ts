import pLimit from "p-limit";
import * as z from "zod/mini";
import { failed } from "../agent/ending.ts";
import type { Listener } from "../agent/events.ts";
import type { PluginApi } from "../agent/plugin.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import type { Feature } from "../features/feature.ts";
import { modelName } from "../protocol/content.ts";
import { formatCost } from "../protocol/wording.ts";
import { untilAborted } from "../system/abort.ts";
import { readRecord, writeRecord } from "../system/formats/record-file.ts";
import { count } from "../system/text.ts";

const DEFAULT_MAX_JOBS = 32;

const spendSchema = z.object({ day: z.string(), costUsd: z.number() });
const today = (): string => new Date().toLocaleDateString("sv");

/** What all jobs together have spent today, by the server's clock. */
class DailySpend {
  readonly #file: string;
  #spend = { day: "", costUsd: 0 };

  constructor(file: string) {
    this.#file = file;
    this.#spend = readRecord(file, spendSchema) ?? this.#spend;
  }

  get costUsd(): number {
    return this.#spend.day === today() ? this.#spend.costUsd : 0;
  }

  add(costUsd: number): void {
    this.#spend = { day: today(), costUsd: this.costUsd + costUsd };
    writeRecord(this.#file, this.#spend);
  }
}

/** The limits for the whole server, as a feature of every job. Each job brings the settings as they were when it was loaded. */
export function serverLimits(spendFile: string): Feature {
  const spend = new DailySpend(spendFile);
  const slots = pLimit(DEFAULT_MAX_JOBS);

  /** A job holds a slot while it works, and not while it waits for an answer. */
  function takeTurns(api: PluginApi, onEvent: (listener: Listener) => Dispose): void {
    const { session } = api;
    let release: (() => void) | undefined;
    const giveBack = (): void => {
      release?.();
      release = undefined;
    };
    api.hook("StepStart", async () => {
      if (release || !session.run) return;
      const [held, granted] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      release = held.resolve;
      if (slots.activeCount + slots.pendingCount >= slots.concurrency)
        session.notify(
          "info",
          `Waiting for one of the ${count(slots.concurrency, "job")} that may work at once (server.maxJobs).`,
        );
      void slots(() => {
        granted.resolve();
        return held.promise;
      });
      await untilAborted(granted.promise, session.run.signal);
    });
    api.onDetach(
      onEvent(({ type }) => void (/^(?:agent_settled|permission_request|question_request)$/.test(type) && giveBack())),
    );
    api.onDetach(giveBack);
  }

  return {
    perConversation({ settings: { config }, events }) {
      const { maxJobs = DEFAULT_MAX_JOBS, maxCostUsdPerDay = Number.POSITIVE_INFINITY } = config.server ?? {};
      slots.concurrency = maxJobs;
      return {
        name: "server limits",
        attach(api) {
          const { session } = api;
          if (!session.parent) takeTurns(api, (listener) => events.subscribe(listener));
          api.hook("ModelResponse", ({ message }) => void (message?.costUsd && spend.add(message.costUsd)));
          api.hook("StepStart", () => {
            const setting = "server.maxCostUsdPerDay";
            if (Number.isFinite(maxCostUsdPerDay) && !session.model.cost)
              session.run?.end(
                failed(
                  "config",
                  `${setting} cannot be kept: the price of ${modelName(session.model)} is unknown. Give it a cost in config.json.`,
                ),
              );
            else if (spend.costUsd >= maxCostUsdPerDay)
              session.run?.end({
                stopReason: "budget",
                error: `Today's jobs have reached the cost limit of ${formatCost(maxCostUsdPerDay)} (${setting}).`,
              });
          });
        },
      };
    },
  };
}
