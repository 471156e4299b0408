import type { Permissions } from "./permissions.ts";
import { RULE_ACTIONS } from "./rules.ts";

/** The mode, the workspace and each rule with its source, as lines for a person. */
export function summarize({ mode, roots, rules }: Pick<Permissions, "mode" | "roots" | "rules">): string[] {
  const listed = RULE_ACTIONS.flatMap((action) =>
    rules
      .filter((rule) => rule.action === action)
      .map(({ text, source }) => `${action.padEnd(5)} ${text}  (${source})`),
  );
  return [`Mode: ${mode}`, `Workspace: ${roots.join(", ")}`, ...(listed.length ? new Set(listed) : ["No rules."])];
}
