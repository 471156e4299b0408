import type { Fields } from "../protocol/commands.ts";

/** What a client asks of a job, as the command line would spell it. */
export function flagsOf({ mode, model, name, worktree, limits = {}, flags = [] }: Fields<"start">): string[] {
  const values = {
    "permission-mode": mode,
    model,
    name,
    "max-turns": limits.maxTurns,
    "max-cost": limits.maxCostUsd,
    "max-total-tokens": limits.maxTotalTokens,
    "max-time": limits.maxTimeMs && limits.maxTimeMs / 1000,
  };
  const given = Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  return [...flags, ...given, ...(worktree ? ["--worktree"] : [])];
}
