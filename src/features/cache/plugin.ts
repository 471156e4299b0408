import type { Plugin } from "../../agent/plugin.ts";
import { ExpiryWatch } from "./expiry.ts";
import { Ledger } from "./ledger.ts";
import type { CacheReporting } from "./misses.ts";
import { pressureGauge } from "./pressure.ts";
import { Warmer, type WarmingMode } from "./warmer.ts";

/** The cache ledger, warming, `context_pressure` and `/cache`. Subagents' caches are not warmed. */
export function promptCache(warming: WarmingMode = "streaming"): Plugin {
  const hosts = new Map<string, CacheReporting>();
  return {
    name: "cache",
    attach(api) {
      const { session } = api;
      const mode = session.depth ? "off" : warming;
      const ledger = new Ledger(session, hosts);
      const warmer = new Warmer(session, ledger, mode);
      const expiry = new ExpiryWatch(session, ledger);

      api.hook("ModelRequest", ({ purpose }) => {
        if (purpose === "turn" || purpose === "summary") warmer.stop();
      });
      api.hook("ModelResponse", ({ message, error: _error, ...exchange }) => {
        if (!message || exchange.purpose !== "turn") return;
        ledger.record(exchange, message.usage);
        const waits =
          mode === "idle" || (mode === "streaming" && message.content.some(({ type }) => type === "toolCall"));
        if (waits) warmer.start(exchange, message.usage.inputTokens);
      });
      api.hook("StepFinish", pressureGauge(session));
      api.hook("SessionStop", () => warmer.runEnded());
      api.onDetach(() => {
        warmer.close();
        expiry.clear();
      });
      api.onDetach(
        session.subscribe((event) => {
          if (event.type === "tool_execution_end" && event.category === "agent")
            ledger.waitedForSubagent(event.durationMs);
          else if (event.type === "agent_start") expiry.beforeRun();
          else if (event.type === "agent_settled" || event.type === "session_start") expiry.watch();
          else if (event.type === "model_select" || event.type === "thinking_select") warmer.stop();
          else if (event.type === "context_rewrite") {
            ledger.rewritten(event.cause);
            warmer.stop();
            expiry.clear();
          }
        }),
      );

      api.addCommand({
        name: "cache",
        description: "Show the prompt cache's hits, misses and warming",
        argumentHint: "[fingerprint]",
        duringRun: true,
        async run(args) {
          const { cacheReport, fingerprintReport } = await import("./report.ts");
          const word = args.trim().toLowerCase();
          if (word && word !== "fingerprint") throw new Error('/cache takes nothing, or "fingerprint".');
          return { text: word ? fingerprintReport(ledger) : cacheReport(session, ledger, warmer) };
        },
      });
    },
  };
}
