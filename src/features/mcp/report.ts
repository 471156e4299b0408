import { count } from "../../system/text.ts";
import type { McpServer } from "./server.ts";

/** A server's state, in a line. */
export function describeState({ state, problem, tools, prompts, isAllowed }: McpServer): string {
  if (!isAllowed) return "not started: this folder is not trusted";
  if (state === "needs login") return problem;
  if (state !== "ready") return problem ? `${state}: ${problem}` : state;
  const deferred = tools.length && tools.every((tool) => tool.deferred) ? " (deferred)" : "";
  return `ready, ${count(tools.length, "tool")}${deferred}${prompts.length ? `, ${count(prompts.length, "prompt")}` : ""}`;
}
