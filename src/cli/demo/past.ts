import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { userMessage } from "../../model/messages.ts";
import { SessionLog } from "../../session/log.ts";
import type { SessionStore } from "../../session/store.ts";

const DAY_MS = 86_400_000;
const PROMPTS = [
  "Update the dependencies",
  "Find out why the checkout is slow",
  "Write tests for the cart",
  "Review yesterday's commits",
  "Remove the unused feature flags",
  "Translate the order emails",
  "Explain how refunds work",
  "Add an index for the order search",
  "Document the webhooks",
  "Tidy up the logging",
  "Check the licences of the dependencies",
];

/** Made-up sessions of the last weeks, so that the chart of spending has something to show. */
export function writePast(store: SessionStore, folders: string[]): void {
  for (const [place, prompt] of [...PROMPTS, ...PROMPTS].entries()) {
    const [id, cwd = ""] = [crypto.randomUUID(), folders[place % 3 ? 0 : 1]];
    const path = store.pathFor(cwd, id);
    const log = SessionLog.create({ id, cwd, path });
    const size = 2 + ((place * 7) % 11);
    const usage = {
      inputTokens: size * 9000,
      outputTokens: size * 300,
      cacheReadTokens: size * 7600,
      cacheWriteTokens: 0,
    };
    const model = { provider: "scripted", id: "large" };
    const content = [{ type: "text", text: "This job is made up, to give the demo a past." } as const];
    log.append({ type: "model", model });
    log.append({ type: "message", message: userMessage(prompt) });
    log.append({
      type: "message",
      message: {
        role: "assistant",
        content,
        model,
        api: "openai-completions",
        finishReason: "stop",
        usage,
        costUsd: size * 0.055,
      },
    });
    log.append({
      type: "usage",
      purpose: "subagent",
      model: { ...model, id: "small" },
      usage,
      costUsd: (1 + (place % 4)) * 0.04,
    });
    log.append({ type: "end", stopReason: "completed", durationMs: 0 });
    log.close();
    const then = new Date(Date.now() - (1 + place + Math.floor(place / 5) * 2) * DAY_MS);
    writeFileSync(path, readFileSync(path, "utf8").replace(/(?<="(?:time|createdAt)":")[^"]+/g, then.toISOString()));
    utimesSync(path, then, then);
  }
}
